#include <stdio.h>

char map[10][11];
int cost[10][10];

void go(int i, int j, int step)
{
    if (i < 0 || i > 9 || j < 0 || j > 9 || map[i][j] == '#')
        return;
    if (cost[i][j] != -1 && cost[i][j] <= step)
        return;
    cost[i][j] = step;
    go(i, j + 1, step + 1);
    go(i + 1, j, step + 1);
    go(i, j - 1, step + 1);
    go(i - 1, j, step + 1);
}

void reset(void)
{
    int i, j;
    for (i = 0; i < 10; i++)
        for (j = 0; j < 10; j++)
            cost[i][j] = -1;
}

int main(void)
{
    int i;
    for (;;) {
        for (i = 0; i < 10; i++)
            if (scanf("%s", map[i]) == EOF)
                return 0;
        reset();
        go(0, 1, 0);
        printf("%d\n", cost[9][8]);
    }
}
