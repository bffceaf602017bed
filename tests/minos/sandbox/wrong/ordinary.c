/* Does what ordinary programs do, and prints the first step that fails. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#define STEP(works) if (!(works)) return perror(#works), puts(#works), 0

static void *work(void *result) { return result; }

int main(void) {
    char pattern[] = "/tmp/partXXXXXX", byte;
    pthread_t thread;
    struct rlimit stack;
    FILE *file;
    int number;

    STEP(access("left-over", F_OK) != 0);
    STEP((file = fopen("left-over", "w")) && fputs("x", file) >= 0 && fclose(file) == 0);
    STEP(chmod("left-over", 0400) == 0 && utimes("left-over", NULL) == 0);
    STEP(mkdir("a", 0700) == 0 && mkdir("a/b", 0) == 0 && rename("left-over", "a/c") == 0);
    STEP(symlink("/", "left-over") == 0 && chmod("a", 0) == 0);
    STEP((file = tmpfile()) && fputs("x", file) >= 0 && fflush(file) == 0);
    STEP(mkstemp(pattern) >= 0 && unlink(pattern) == 0);
    STEP((file = fopen("/dev/stdin", "r")) && fscanf(file, "%d", &number) == 1);
    STEP(mmap(NULL, 1, PROT_READ, MAP_SHARED, 0, 0) != MAP_FAILED && lseek(0, 0, SEEK_END) > 0);
    STEP(write(open("/dev/null", O_WRONLY | O_TRUNC), "x", 1) == 1);
    STEP(read(open("/dev/urandom", O_RDONLY), &byte, 1) == 1);
    STEP(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
    STEP(system("pause") > 0 && system("echo a | sort | cat >/dev/null") == 0);
    STEP(getrlimit(RLIMIT_STACK, &stack) == 0 && setrlimit(RLIMIT_STACK, &stack) == 0);
    STEP(setlocale(LC_ALL, "") && MB_CUR_MAX > 1);
    STEP(getpid() != 1 && (file = fopen("/dev/stdout", "w")));
    fprintf(file, "%d\n", number * 2);
}
