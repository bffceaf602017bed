/* Prints as many megabytes of short lines as its input says, as fast as it can. */
#include <stdio.h>

int main(void) {
    static char block[1000000 + 1];
    int megabytes = 0;
    if (scanf("%d", &megabytes) != 1) return 1;
    for (int at = 0; at < 1000000; at += 10) sprintf(block + at, "%09d\n", at);
    while (megabytes--) fwrite(block, 1, 1000000, stdout);
    return 0;
}
