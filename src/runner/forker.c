/* Holds a compiled program just before its own start, and forks a run from there for each input.
   It is preloaded as a library. `forker.rs` describes what passes through the socket. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    uint64_t status, microseconds, kib, length, error_length;
    char bytes[1 << 16];
} message;

static void receive(int socket, void *bytes, size_t length) {
    for (ssize_t got; length > 0; length -= got, bytes = (char *)bytes + got)
        if ((got = read(socket, bytes, length)) <= 0) _exit(0);
}

static void send_all(int to, const void *bytes, size_t length) {
    if (write(to, bytes, length) != (ssize_t)length) _exit(1);
}

/* The first write begins at `start`, which may lie before the file's bytes in the message. */
static void send_file(int socket, int file, uint64_t length, char *start) {
    uint64_t sent = 0;
    do {
        ssize_t got = pread(file, message.bytes, sizeof message.bytes, sent);
        if (got < 0 || (got == 0 && sent < length)) _exit(1);
        send_all(socket, start, message.bytes + got - start);
        start = message.bytes, sent += got;
    } while (sent < length);
}

static void empty(int file) {
    if (ftruncate(file, 0) || lseek(file, 0, SEEK_SET)) _exit(1);
}

/* These make and end a `std::ios_base::Init`, where the program has GCC's C++ library. */
extern void begin_streams(void *) __asm__("_ZNSt8ios_base4InitC1Ev") __attribute__((weak));
extern void end_streams(void *) __asm__("_ZNSt8ios_base4InitD1Ev") __attribute__((weak));

/* Each child returns from here, and so goes on to the program's own start. */
__attribute__((constructor)) static void serve(void) {
    const int socket = dup(2);
    for (int stream = 0; stream < 3; stream++) {
        int file = open(".", O_TMPFILE | O_RDWR, 0600);
        if (dup2(file, stream) < 0 || close(file)) _exit(1);
    }
    unsetenv("LD_PRELOAD"), unsetenv("LD_BIND_NOW");
    /* The first such object sets up the standard streams for good. It must end here, since only
       the last one to end flushes them. */
    if (begin_streams && end_streams) begin_streams(&message), end_streams(&message);
    send_all(socket, "forker", 6);
    for (;;) {
        struct rusage usage;
        int status;
        receive(socket, &message.length, sizeof message.length);
        receive(socket, message.bytes, message.length);
        empty(0), empty(1), empty(2);
        if (pwrite(0, message.bytes, message.length, 0) != (ssize_t)message.length) _exit(1);
        pid_t run = fork();
        if (run == 0) {
            close(socket);
            return;
        }
        if (run < 0 || wait4(run, &status, 0, &usage) < 0) _exit(1);
        message.status = status;
        message.microseconds = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 +
                               usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
        message.kib = usage.ru_maxrss;
        message.length = lseek(1, 0, SEEK_END);
        message.error_length = lseek(2, 0, SEEK_END);
        /* The figures go with the first part of the output, so that minos is woken once. */
        send_file(socket, 1, message.length, (char *)&message);
        if (message.error_length > 0) send_file(socket, 2, message.error_length, message.bytes);
    }
}
