#include <stdio.h>

#define INF 1000

char m[100];
int best[100];

int relax(int from, int to) {
    if (m[to] == '.' && best[from] + 1 < best[to]) {
        best[to] = best[from] + 1;
        return 1;
    }
    return 0;
}

int solve(void) {
    int i, changed = 1;
    for (i = 0; i < 100; i++) best[i] = INF;
    best[1] = 0;
    while (changed) {
        changed = 0;
        for (i = 0; i < 100; i++) {
            if (i >= 10) changed |= relax(i, i - 10);
            if (i < 90) changed |= relax(i, i + 10);
            if (i % 10 != 0) changed |= relax(i, i - 1);
            if (i % 10 != 9) changed |= relax(i, i + 1);
        }
    }
    return best[98] == INF ? -1 : best[98];
}

int main(void) {
    int ch, n = 0;
    while ((ch = getchar()) != EOF) {
        if (ch != '#' && ch != '.') continue;
        m[n++] = ch;
        if (n == 100) {
            printf("%d\n", solve());
            n = 0;
        }
    }
    return 0;
}
