#include <iostream>
#include <queue>
#include <string>
#include <vector>
using namespace std;

const int dirs[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

int shortest(const vector<string>& maze) {
    vector<vector<int>> steps(10, vector<int>(10, -1));
    queue<pair<int, int>> todo;
    todo.push({0, 1});
    steps[0][1] = 0;
    while (!todo.empty()) {
        auto [x, y] = todo.front();
        todo.pop();
        for (auto& d : dirs) {
            int nx = x + d[0];
            int ny = y + d[1];
            if (nx < 0 || nx >= 10 || ny < 0 || ny >= 10) continue;
            if (maze[nx][ny] == '#' || steps[nx][ny] != -1) continue;
            steps[nx][ny] = steps[x][y] + 1;
            todo.push({nx, ny});
        }
    }
    return steps[9][8];
}

int main() {
    vector<string> maze(10);
    while (cin >> maze[0]) {
        for (int i = 1; i < 10; i++) cin >> maze[i];
        cout << shortest(maze) << endl;
    }
}
