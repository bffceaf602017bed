// Depth-first search that enters a cell again whenever it has found a shorter way there.
#include <array>
#include <climits>
#include <iostream>
#include <string>

struct Maze {
    std::array<std::string, 10> rows;
    std::array<std::array<int, 10>, 10> best;

    void visit(int row, int column, int steps) {
        if (row < 0 || row > 9 || column < 0 || column > 9) return;
        if (rows[row][column] == '#' || best[row][column] <= steps) return;
        best[row][column] = steps;
        visit(row + 1, column, steps + 1);
        visit(row, column + 1, steps + 1);
        visit(row - 1, column, steps + 1);
        visit(row, column - 1, steps + 1);
    }
};

int main() {
    for (Maze maze;;) {
        for (auto& row : maze.rows) {
            if (!(std::cin >> row)) return 0;
        }
        for (auto& row : maze.best) row.fill(INT_MAX);
        maze.visit(0, 1, 0);
        std::cout << (maze.best[9][8] == INT_MAX ? -1 : maze.best[9][8]) << '\n';
    }
}
