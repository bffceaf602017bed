#include <stdio.h>

typedef struct { int x, y, d; } Node;

char g[12][12];
int seen[12][12];
int dx[4] = {0, 0, 1, -1};
int dy[4] = {1, -1, 0, 0};

int ok(int x, int y) {
    return x >= 0 && x < 10 && y >= 0 && y < 10 && g[x][y] == '.' && !seen[x][y];
}

int bfs() {
    Node q[128];
    int front = 0, back = 0;
    for (int i = 0; i < 10; i++)
        for (int j = 0; j < 10; j++)
            seen[i][j] = 0;
    q[back++] = (Node){0, 1, 0};
    seen[0][1] = 1;
    while (front < back) {
        Node cur = q[front++];
        if (cur.x == 9 && cur.y == 8) return cur.d;
        for (int k = 0; k < 4; k++) {
            int nx = cur.x + dx[k], ny = cur.y + dy[k];
            if (ok(nx, ny)) {
                seen[nx][ny] = 1;
                q[back++] = (Node){nx, ny, cur.d + 1};
            }
        }
    }
    return -1;
}

int main() {
    while (scanf("%s", g[0]) == 1) {
        for (int i = 1; i < 10; i++) scanf("%s", g[i]);
        printf("%d\n", bfs());
    }
    return 0;
}
