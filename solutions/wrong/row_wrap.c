// Wrong: in one array of 100 cells, the end of a row touches the start of the next.
#include <stdio.h>

int main(void) {
    char cells[101];
    while (scanf("%10s", cells) == 1) {
        for (int row = 1; row < 10; row++) scanf("%10s", cells + 10 * row);
        int moves[] = {-10, 10, -1, 1}, steps[100] = {[98] = -1}, queue[100] = {1}, tail = 1;
        cells[1] = '#';
        for (int head = 0; head < tail; head++) {
            for (int way = 0; way < 4; way++) {
                int next = queue[head] + moves[way];
                if (next < 0 || next > 99 || cells[next] == '#') continue;
                cells[next] = '#';
                steps[next] = steps[queue[head]] + 1;
                queue[tail++] = next;
            }
        }
        printf("%d\n", steps[98]);
    }
}
