# Builds GoogleTest or Catch2 tests into .build/0, after common.sh. For `prepare`, the arguments are the
# framework's own sources. For `build`, they are the tests', then `--`, and then the solution's.
# $MINOS_COMPILER has the compiler with its flags, and $MINOS_LIBRARIES what to link with, both as
# words of the shell.
number=0 is_solution=
compile() { eval "$MINOS_COMPILER \"\$@\""; }

if [ "$step" = prepare ]; then
    precompile() { compile -c -x c++-header "$1" -o "$1.gch"; }
    { [ -e lean.h ] && precompile lean.h 2>/dev/null; } || precompile framework.h
    for source; do
        number=$((number + 1))
        compile -c "./$source" -o ".build/$number.o"
        ar rcs framework.a ".build/$number.o"
    done
    exec rm -r .build
fi

for source; do
    shift
    number=$((number + 1))
    object=.build/$number.o
    if [ "$source" = -- ]; then
        is_solution=1
    elif [ "$is_solution" ]; then
        # The linker takes from an archive only what the tests use, and a student's `main` never.
        case $source in
        *.c) compile -x c -w -std=gnu17 "-Dmain=own_main_$number" -c "./$source" -o "$object" ;;
        *) compile "-Dmain=own_main_$number" -c "./$source" -o "$object" ;;
        esac
        ar rcs .build/solution.a "$object"
    elif [ -e "$shared/lean.h.gch" ] && compile -include "$shared/lean.h" -c "./$source" -o "$object" 2>/dev/null; then
        set -- "$@" "$object"
    elif grep 'define  *CATCH_CONFIG_' "./$source" | grep -qv CATCH_CONFIG_MAIN; then
        # The precompiled header would not have the options that this file sets.
        compile -c "./$source" -o "$object"
        set -- "$@" "$object"
    else
        compile -include "$shared/framework.h" -c "./$source" -o "$object"
        set -- "$@" "$object"
    fi
done
for archive in "$shared/framework.a" .build/solution.a; do
    if [ -e "$archive" ]; then set -- "$@" "$archive"; fi
done
if command -v ld.gold >/dev/null; then set -- -fuse-ld=gold "$@"; fi
[ "$MINOS_EQUALITY" ] || set -- -s "$@"
eval "compile -o .build/0 \"\$@\" $MINOS_LIBRARIES"
try_equality "$out/0"
rm -f .build/*.o .build/*.a
