/* An interactor for wrong/greedy.c. Its input is greedy's, then the milliseconds for which it first
   computes, and those for which it first sleeps. */
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int main(int count, char **words) {
    char what[32] = "", last[32] = "";
    long amount = 0, computes = 0, sleeps = 0, reply;
    if (count < 2 || fscanf(fopen(words[1], "r"), "%31s %ld %ld %ld", what, &amount, &computes, &sleeps) < 1)
        return 1;
    while (clock() < computes * (CLOCKS_PER_SEC / 1000)) {}
    usleep(sleeps * 1000);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%s %ld\n", what, amount);
    for (long i = 0; strcmp(what, "echo") == 0 && i < amount; i++)
        if (printf("%ld\n", i) < 0 || scanf("%ld", &reply) != 1 || reply != i) return 43;
    /* "drain 0" leaves both sides waiting. */
    if (strcmp(what, "drain") == 0 && amount) fclose(stdout);
    return scanf("%31s", last) == 1 && strcmp(last, "done") == 0 && strcmp(what, "wrong") ? 42 : 43;
}
