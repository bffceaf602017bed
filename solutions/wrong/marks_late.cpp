// Wrong: marks a cell when it leaves the queue, so the cell joins it once for each shortest route.
#include <iostream>
#include <queue>
#include <string>

struct Place {
    int row, column, steps;
};

static int fewest_steps(std::string* maze) {
    const int down[] = {1, 0, -1, 0}, right[] = {0, 1, 0, -1};
    std::queue<Place> queue;
    for (queue.push({0, 1, 0}); !queue.empty(); queue.pop()) {
        Place at = queue.front();
        if (at.row == 9 && at.column == 8) return at.steps;
        maze[at.row][at.column] = '#';
        for (int way = 0; way < 4; way++) {
            int r = at.row + down[way], c = at.column + right[way];
            if (r < 0 || r > 9 || c < 0 || c > 9 || maze[r][c] == '#') continue;
            queue.push({r, c, at.steps + 1});
        }
    }
    return -1;
}

int main() {
    std::string maze[10];
    while (std::cin >> maze[0]) {
        for (int row = 1; row < 10; row++) std::cin >> maze[row];
        std::cout << fewest_steps(maze) << '\n';
    }
}
