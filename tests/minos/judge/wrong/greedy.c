/* Uses time, memory and processes as its input says, then prints "done". All are bounded. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MIB = 1 << 20 };
static char reserve[512 * MIB];
static long amount;

static void *spin(void *unused) {
    struct timespec used = {0};
    while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < amount)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return unused;
}

static void touch(volatile char *memory) {
    for (long at = 0; at < amount * MIB; at += 4096) memory[at] = 1;
}

static void *hoard(void *unused) {
    usleep(50000);
    touch(malloc(amount * MIB));
    usleep(400000);
    return unused;
}

static long descend(long depth) {
    volatile char frame[1024];
    frame[0] = 1;
    return depth ? descend(depth - 1) + frame[0] : 0;
}

static void in_children(int count, void *(*work)(void *)) {
    while (count--)
        if (fork() == 0) _exit(work(NULL) != NULL);
    while (wait(NULL) > 0) {}
}

static void *nap(void *unused) {
    usleep(200000);
    return unused;
}

int main(void) {
    static char buffer[1 << 16];
    char what[32] = "", name[16] = "";
    pthread_t threads[4];
    scanf("%31s %ld", what, &amount);
#define IS(word) (strcmp(what, word) == 0)
    if (IS("spin")) spin(NULL);
    if (IS("sleep")) usleep(amount * 1000);
    if (IS("threads")) {
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, spin, NULL);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    }
    if (IS("unwaited")) signal(SIGCHLD, SIG_IGN);
    if (IS("children") || IS("unwaited")) in_children(4, spin);
    if (IS("heap")) touch(malloc(amount * MIB));
    if (IS("static")) touch(reserve);
    if (IS("hoarders")) in_children(4, hoard);
    if (IS("headless")) {
        pthread_create(&threads[0], NULL, hoard, NULL);
        pthread_exit(NULL);
    }
    if (IS("sharers")) {
        touch(reserve);
        in_children(4, nap);
        system("sleep 0.2");
    }
    if (IS("recurse")) descend(amount * 1024);
    if (IS("drain")) while (fread(buffer, 1, sizeof buffer, stdin)) {}
    if (IS("stderr")) for (long i = 0; i < amount * 16; i++) fwrite(buffer, 1, sizeof buffer, stderr);
    if (IS("flood")) for (long i = 0; i < amount * 16; i++) fwrite(buffer, 1, sizeof buffer, stdout);
    if (IS("lines")) {
        memset(buffer, 'x', sizeof buffer - 1);
        for (long i = 0; i < amount * 16; i++) puts(buffer);
    }
    if (IS("echo"))
        for (long heard; amount-- && scanf("%ld", &heard) == 1; fflush(stdout)) printf("%ld\n", heard);
    if (IS("segv")) fputs("last words\n", stderr), raise(SIGSEGV);
    if (IS("abort")) abort();
    if (IS("exit")) return puts("done"), amount;
    if (IS("linger") || IS("stay")) {
        /* A child that leaves the group and holds the pipes, under a name the test can look for. */
        snprintf(name, sizeof name, "m%ld", amount);
        prctl(PR_SET_NAME, name);
        if (fork() == 0) {
            setsid();
            if (fork() == 0) sleep(60);
            _exit(0);
        }
        wait(NULL);
        if (IS("stay")) sleep(60);
    }
    puts("done");
    if (IS("close")) fclose(stdout), usleep(amount * 1000);
}
