#include <stdio.h>
#include <string.h>

#define N 10

static char grid[N][N + 2];
static int dist[N][N];
static int qr[N * N], qc[N * N], head, tail;

static int load(void) {
    int r = 0;
    while (r < N && scanf("%11s", grid[r]) == 1) r++;
    return r == N;
}

static void push(int r, int c, int d) {
    if (r < 0 || c < 0 || r >= N || c >= N) return;
    if (grid[r][c] == '#' || dist[r][c] >= 0) return;
    dist[r][c] = d;
    qr[tail] = r;
    qc[tail] = c;
    tail++;
}

static int search(void) {
    memset(dist, 0xff, sizeof(dist));
    head = tail = 0;
    push(0, 1, 0);
    for (; head != tail; head++) {
        int r = qr[head], c = qc[head], d = dist[r][c] + 1;
        push(r + 1, c, d);
        push(r - 1, c, d);
        push(r, c + 1, d);
        push(r, c - 1, d);
    }
    return dist[N - 1][N - 2];
}

int main(void) {
    while (load()) printf("%d\n", search());
    return 0;
}
