// Accepts one or more mazes: ten lines of ten `#` or `.` each, with the entry and the exit open.
#include <cstdio>
#include <cstdlib>

const int VALID = 42, INVALID = 43, SIDE = 10;

void require(bool holds, long line, const char *rule) {
    if (holds) return;
    std::fprintf(stderr, "line %ld: %s\n", line, rule);
    std::exit(INVALID);
}

int main() {
    long line = 1;
    do {
        for (int row = 0; row < SIDE; row++, line++) {
            for (int column = 0; column < SIDE; column++) {
                int cell = std::getchar();
                require(cell == '#' || cell == '.', line, "a row is ten of # and .");
                bool door = (row == 0 && column == 1) || (row == 9 && column == 8);
                require(!door || cell == '.', line, "the entry and the exit must be open");
            }
            require(std::getchar() == '\n', line, "a line feed must follow the tenth cell");
        }
    } while (std::ungetc(std::getchar(), stdin) != EOF);
    return VALID;
}
