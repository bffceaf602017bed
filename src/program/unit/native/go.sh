# Builds the tests of a Go module, after common.sh. $1 is the module's folder, and the rest are the
# folders of the packages that have tests.
#
# `go test` spends half its time in finding that the library is up to date. So `prepare` asks it once
# which commands compile, vet and link each package's tests, and a build runs those on the solution's
# files. Where they fail or print anything, `go test` itself has the last word.
cd "./$1"
shift
export CGO_ENABLED=0 GOTOOLCHAIN=local GOPROXY=off GOFLAGS=-p=2 GOPATH="$out/path"
export GOMODCACHE="${MINOS_PACKAGES:-$out/modules}" GOCACHE="$out/cache"
# Go's tools are over soon, and would spend a tenth of their time collecting garbage.
export GOGC=800
# With no folder for their settings, the tools start no process to count their own use.
export XDG_CONFIG_HOME=/dev/null
# This file stands in for the solution. It sorts last, which shows whether Go puts it before the tests.
stub=zz_minos.go

# Whether sed and the shell take this text as it stands.
is_plain() { case $1 in *[!A-Za-z0-9_.,/-]*) return 1 ;; esac; }

# Prints the commands that build the tests of the current folder into $1, with placeholders for paths.
commands() {
    is_plain "$top" && name=$(go list -f '{{.Name}}') && printf 'package %s\n%s\n' "$name" "$imports" >$stub &&
        main=$(go list -test -f '{{join .GoFiles "\n"}}' | grep ^/) &&
        go test -c -n -ldflags='-s -w' -o "$1" 2>"$out/said" || return
    {
        echo mkdir -p $(grep -Eo '\$WORK/b[0-9]+/(importcfg|vet)' "$out/said" | cut -d/ -f1,2 | uniq)
        echo "cp $main \$WORK/b001/_testmain.go"
        grep -Ev '^(mkdir|rm) |buildid -w ' "$out/said"
    } | sed "s|$GOCACHE/|@SHARED@/.build/cache/|g; s|\$WORK|@TOP@/.build/work|g; s|$top\([/\"]\)|@TOP@\1|g; s|$top\$|@TOP@|"
}

if [ "$step" = prepare ]; then
    # A package that imports what the tests and most solutions do fills the cache.
    others='{{if .Standard}}{{.ImportPath}}{{else if .Module}}{{if not .Module.Main}}{{.ImportPath}}{{end}}{{end}}'
    used=$(go list -e -f '{{range .TestImports}}{{println .}}{{end}}{{range .XTestImports}}{{println .}}{{end}}' ./...)
    used=$(go list -e -deps -f "$others" testing bufio container/heap container/list regexp $used | grep -Ev '(^|/)(internal|vendor)(/|$)| ')
    imports=$(printf 'import _ "%s"\n' $used)
    mkdir minos_sample
    printf 'package sample\n%s\nimport "testing"\nfunc TestSample(t *testing.T) {}\n' "$imports" >minos_sample/sample_test.go
    go test -c -o "$out/sample" ./minos_sample
    number=0
    for package; do
        (cd "./$package" && commands "$out/$number") >"$out/$number.sh" || rm "$out/$number.sh"
        number=$((number + 1))
    done
    exec rm -f "$out/sample" "$out/said"
fi

# Runs the prepared commands on the current folder, if it holds only Go files with plain names.
replay() {
    plain='{{if not (or .SFiles .SysoFiles .IgnoredGoFiles)}}{{join .GoFiles ","}}{{end}}'
    files=$(GOCACHE=$shared/.build/cache GODEBUG=goindex=0 go list -find -f "$plain") && [ "$files" ] &&
        is_plain "$files$top$shared" && ! (IFS=, && grep -q '^//go:debug' $files) || return
    sed "s|@TOP@|$top|g; s|@SHARED@|$shared|g
        /-pack \.\/$stub/ { s|\./$stub|$files|; s|\.go,|.go |g; }
        /$stub\"/ { s|\".*\"|\"$files\"|; s|\.go,|.go\",\"|g; }" "$shared/.build/$number.sh" >"$out/replay.sh" &&
        sh -e "$out/replay.sh"
}

build_one() {
    if said=$(cd "./$1" && replay 2>&1) && [ -z "$said" ] && [ -e "$2" ]; then return; fi
    if [ ! -e "$GOCACHE" ]; then
        # The build can add to a cache of its own, whose files are links to the shared ones. Go does not
        # look through a cache that has just been trimmed.
        cp -Rs "$shared/.build/cache" "$GOCACHE" 2>/dev/null || cp -R "$shared/.build/cache" "$GOCACHE"
        chmod u+w "$GOCACHE" "$GOCACHE"/??
        rm -f "$GOCACHE/trim.txt"
        date +%s >"$GOCACHE/trim.txt"
    fi
    rm -f "$2"
    go test -c -ldflags='-s -w' -o "$2" "./$1"
}
build_each "$@"
rm -rf "$GOCACHE" "$out/work" "$out/replay.sh"
