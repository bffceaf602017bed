
# Called as: run INPUT ANSWER FEEDBACK_DIR [SCORE_FILE WORTH [whole]] [full_points=POINTS]
# An accepted output's share of WORTH goes to SCORE_FILE. With `whole`, it earns all or nothing.
# With `args_in_answer`, the arguments after FEEDBACK_DIR are the first line of ANSWER.
if [ "$args_in_answer" = true ]; then
    tail -n +2 "$2" >"${3%/}/answer"
    # shellcheck disable=SC2046
    set -- "$1" "${3%/}/answer" "$3" $(head -n 1 "$2")
fi
for word; do
    shift
    case $word in full_points=*) full_points=${word#*=} ;; *) set -- "$@" "$word" ;; esac
done
input=$1 answer=$2 feedback=${3%/} score_file=${4-} worth=${5-} whole=${6-}
output=$feedback/output printed=$feedback/printed
share=1

# Prints the first number as a share of the second, and fails unless that is from 0 to 1.
share_of() {
    awk -v points="$1" -v full="$2" 'BEGIN {
        if (points !~ /^[-+]?[0-9]*\.?[0-9]*([eE][-+]?[0-9]+)?$/ || points !~ /[0-9]/) exit 1
        if (points + 0 < 0 || points + 0 > full + 0) exit 1
        printf "%.12g", points / full
    }'
}

fail() {
    echo "$1" >>"$feedback/judgemessage.txt"
    status=1
}

# Prints the first line of a file, if there is that file, with no white space.
first_word() {
    [ ! -f "$1" ] || head -n 1 "$1" | tr -d ' \t\r'
}

# This format has a score only for an accepted output, so a part of the points needs a score file.
settle_share() {
    if [ "$status" != 42 ] || [ "$share" = 1 ]; then return; fi
    if [ "$share" = 0 ]; then
        status=43
    elif [ "$loses_scores" = false ] && { [ -z "$score_file" ] || [ -n "$whole" ]; }; then
        status=43
    fi
}

kattis() {
    "$1" "$input" "$answer" "$feedback/"
    status=$?
    # The next pass must find the feedback folder as this one left it.
    if [ "$passes" != 1 ] && [ -f "$feedback/nextpass.in" ]; then exit "$status"; fi
    if [ "$status" = 42 ] && [ -f "$feedback/score.txt" ]; then
        share=$(share_of "$(tr -d ' \r\n' <"$feedback/score.txt")" "$full_points") || status=1
    elif [ "$status" = 42 ] && [ -f "$feedback/score_multiplier.txt" ]; then
        share=$(share_of "$(tr -d ' \r\n' <"$feedback/score_multiplier.txt")" 1) || status=1
    fi
    rm -f "$feedback/score.txt" "$feedback/score_multiplier.txt"
}

# Prints `percent N` for _pc(N), `points N` for quitp and quitpi, or `crash`. testlib's message
# follows whatever else the checker has printed, and may quote the output. _pc(N) exits with N or
# N + 50, so its status alone does not tell it from another verdict.
read_testlib() {
    LC_ALL=C awk -v code="$1" '
        BEGIN { words = code == 7 ? "points " : "wrong answer |wrong output format |unexpected eof |FAIL " }
        {
            other = code ~ /^[123478]$/ ? match($0, words) : 0
            if (!seen && match($0, /partially correct \([0-9.]+\)/) && (!other || RSTART < other)) {
                n = substr($0, RSTART + 19, RLENGTH - 20)
                if (n % 256 == code || (n + 50) % 256 == code || NR + RSTART == 2) {
                    percent = n
                    exit
                }
            }
            if (NR == 1) points = $1
            if (other == 1 || (other && !seen)) split(substr($0, other + 7), after, " ")
            if (other) { seen = 1; points = after[1] }
            # Runtimes exit with 1 or 2 after an uncaught error, which is no wrong answer.
            if (!seen && /^(Traceback \(most|Exception in thread "|Node\.js v|goroutine 1 \[)/) crash = 1
        }
        END {
            sub(/^points_info=/, "", points)
            if (percent != "") print "percent", percent
            else if (code == 7) print "points", points
            else if (crash && code ~ /^[12]$/) print "crash"
        }' "$2"
}

# Checkers of other systems always exit with 0, which under testlib would accept every output.
prints_verdict() {
    ! grep -q '^ok ' "$feedback/judgemessage.txt" || return 1
    share_of "$(first_word "$printed")" 1 >/dev/null ||
        for file in "$printed" "$feedback/judgemessage.txt"; do
            [ ! -f "$file" ] || head -n 1 "$file"
        done | grep -Eiq '^(translate:|(wa|wrong|incorrect|fail|rejected)([^a-z0-9]|$))'
}

cms() {
    status=1
    "$1" "$input" "$answer" "$output" >"$printed" 2>"$feedback/judgemessage.txt" &&
        share=$(share_of "$(first_word "$printed")" "$full_points") && status=42
    settle_share
}

testlib() {
    if [ "$1" = checker ]; then
        checker "$input" "$output" "$answer" >"$printed" 2>"$feedback/judgemessage.txt"
    else
        interactor "$input" "$output" "$answer" 2>"$feedback/judgemessage.txt"
    fi
    code=$?
    said=$(read_testlib "$code" "$feedback/judgemessage.txt")
    status=42
    case $code:$said in
        *:percent\ *) share=$(share_of "${said#* }" 100) || share=1 ;;
        7:*) [ "$full_points" = 0 ] || share=$(share_of "${said#* }" "$full_points") || status=1 ;;
        0:) if prints_verdict; then fail "the $1 printed its verdict, and is not testlib's"; fi ;;
        [1248]:) status=43 ;;
        *) status=1 ;;
    esac
    settle_share
}

judge
rm -f "$output" "$printed"
[ "$args_in_answer" = false ] || rm -f "$answer"
if [ "$status" = 42 ] && [ "$share" != 1 ] && [ "$loses_scores" = true ]; then
    fail "this package takes no scores; set max_score under [checker], and export it again"
fi
if [ "$status" = 42 ] && [ -n "$score_file" ]; then
    [ -z "$whole" ] || share=1
    awk -v share="$share" -v worth="$worth" 'BEGIN { printf "%.12g\n", share * worth }' \
        >"$feedback/$score_file"
fi
exit "$status"
