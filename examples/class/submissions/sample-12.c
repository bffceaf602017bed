#include <stdio.h>
#include <string.h>

char a[10][16];
int step[10][10];
int mv[5] = {0, 1, 0, -1, 0};

int input() {
    int got = 0;
    for (int t = 0; t < 10; ++t) got += fgets(a[t], 16, stdin) != NULL;
    return got;
}

void spread(int n) {
    for (int p = 0; p < 100; ++p) {
        if (step[p / 10][p % 10] != n) continue;
        for (int t = 0; t < 4; ++t) {
            unsigned u = p / 10 + mv[t], v = p % 10 + mv[t + 1];
            if (u < 10 && v < 10 && a[u][v] == '.' && step[u][v] == -1) step[u][v] = n + 1;
        }
    }
}

int main() {
    while (input() == 10) {
        memset(step, -1, sizeof step);
        step[0][1] = 0;
        for (int n = 0; n < 100; ++n) spread(n);
        printf("%d\n", step[9][8] < 0 ? 0 : step[9][8]);
    }
}
