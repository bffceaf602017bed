
# Called as: run INPUT ANSWER FEEDBACK_DIR [SCORE_FILE WORTH [whole]]
# An accepted output's share of WORTH goes to SCORE_FILE. With `whole`, it earns all or nothing.
input=$1 answer=$2 feedback=${3%/} score_file=${4-} worth=${5-} whole=${6-}
output=$feedback/output
share=1

# Prints the first number as a share of the second, and fails unless that is from 0 to 1.
share_of() {
    awk -v points="$1" -v full="$2" 'BEGIN {
        if (points !~ /[0-9]/ || points + 0 < 0 || points + 0 > full + 0) exit 1
        printf "%.12g", points / full
    }'
}

kattis() {
    "$1" "$input" "$answer" "$feedback/"
    status=$?
    if [ "$status" = 42 ] && [ -f "$feedback/score.txt" ]; then
        share=$(share_of "$(tr -d ' \r\n' <"$feedback/score.txt")" "$full_marks") || status=1
    elif [ "$status" = 42 ] && [ -f "$feedback/score_multiplier.txt" ]; then
        share=$(share_of "$(tr -d ' \r\n' <"$feedback/score_multiplier.txt")" 1) || status=1
    fi
    rm -f "$feedback/score.txt" "$feedback/score_multiplier.txt"
}

testlib() {
    message=$feedback/judgemessage.txt
    "$1" "$input" "$output" "$answer" 2>"$message"
    code=$?
    percent=$(sed -n '1s/^partially correct (\([0-9]*\)).*/\1/p' "$message")
    status=42
    if [ -n "$percent" ]; then
        share=$(share_of "$percent" 100) || share=1
    elif [ "$code" = 7 ]; then
        points=$(awk 'NR == 1 { p = $1 } $1 == "points" { p = $2 } END { print p }' "$message")
        share=$(share_of "$points" "$full_marks") || status=1
    elif [ "$code" != 0 ]; then
        case $code in 1 | 2 | 4 | 8) status=43 ;; *) status=1 ;; esac
        # Runtimes exit with 1 or 2 after an uncaught error, which is no wrong answer.
        grep -qE '^(Traceback \(most|Exception in thread "|Node\.js v|goroutine 1 \[)' "$message" &&
            ! head -n 1 "$message" | grep -q '^wrong ' && status=1
    fi
    # This format has a score only for an accepted output.
    if [ "$status" = 42 ] && [ "$share" != 1 ]; then
        if [ "$share" = 0 ] || [ -z "$score_file" ] || [ -n "$whole" ]; then status=43; fi
    fi
}

judge
rm -f "$output"
if [ "$status" = 42 ] && [ -n "$score_file" ]; then
    [ -z "$whole" ] || share=1
    awk -v share="$share" -v worth="$worth" 'BEGIN { printf "%.12g\n", share * worth }' \
        >"$feedback/$score_file"
fi
exit "$status"
