#include <stdio.h>

int main(void) {
    int steps = 16
    printf("%d\n", steps);
}
