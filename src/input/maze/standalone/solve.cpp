// Spreads distances from the entry, breadth first, in each maze of the input.
#include <iostream>
#include <string>
#include <vector>

const int SIDE = 10, ENTRY = 1, EXIT = 98;

int fewest_steps(const std::string &cells) {
    std::vector<int> steps(SIDE * SIDE, -1), reached{ENTRY};
    steps[ENTRY] = 0;
    for (size_t next = 0; next < reached.size(); next++) {
        int from = reached[next];
        for (int to : {from - SIDE, from + SIDE, from - 1, from + 1}) {
            bool inside = to >= 0 && to < SIDE * SIDE;
            bool in_line = to / SIDE == from / SIDE || to % SIDE == from % SIDE;
            if (inside && in_line && cells[to] == '.' && steps[to] < 0) {
                steps[to] = steps[from] + 1;
                reached.push_back(to);
            }
        }
    }
    return steps[EXIT];
}

int main() {
    std::string cells;
    for (char cell; std::cin >> cell;) {
        cells += cell;
        if (cells.size() == SIDE * SIDE) {
            std::cout << fewest_steps(cells) << '\n';
            cells.clear();
        }
    }
}
