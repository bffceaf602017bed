// Compares the output with the answer line by line. The style of line ends, white space at the
// ends of lines and blank lines at the end do not matter, nor letter case with `ignore_case`.
#include <cctype>
#include <fstream>
#include <iostream>
#include <string>

const int ACCEPT = 42, REJECT = 43;

// Past the end of the stream, every line is blank.
std::string next_line(std::istream &stream, bool ignore_case) {
    std::string line;
    std::getline(stream, line);
    line.erase(line.find_last_not_of(" \t\v\f\r") + 1);
    if (ignore_case)
        for (char &letter : line) letter = std::tolower(static_cast<unsigned char>(letter));
    return line;
}

int main(int argc, char **argv) {
    if (argc < 4) return 1;
    std::ios::sync_with_stdio(false);
    std::ifstream answer(argv[2], std::ios::binary);
    if (!answer) return 1;
    bool ignore_case = argc > 4 && std::string(argv[4]) == "ignore_case";
    for (long number = 1; answer || std::cin; number++) {
        std::string expected = next_line(answer, ignore_case);
        std::string actual = next_line(std::cin, ignore_case);
        if (expected != actual) {
            std::ofstream(std::string(argv[3]) + "/judgemessage.txt")
                << "line " << number << ": expected \"" << expected.substr(0, 80) << "\", got \""
                << actual.substr(0, 80) << "\"\n";
            return REJECT;
        }
    }
    return ACCEPT;
}
