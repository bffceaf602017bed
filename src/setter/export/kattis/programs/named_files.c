// Compiled with each submission. It puts standard input in the file INPUT_FILE before the
// submission starts, and prints OUTPUT_FILE when it ends. An empty name leaves that stream alone.
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#ifdef __cplusplus
#include <iostream>
#endif

static int judged_output;

static void copy(int from, int to) {
    static char block[1 << 16];
    for (ssize_t length; (length = read(from, block, sizeof block)) > 0;) {
        for (ssize_t done = 0, more; done < length; done += more) {
            if ((more = write(to, block + done, length - done)) < 0) _exit(1);
        }
    }
}

// The priority puts these before the submission's global objects, and after their end.
__attribute__((constructor(101))) static void before(void) {
    if (INPUT_FILE[0]) {
        int file = open(INPUT_FILE, O_WRONLY | O_CREAT | O_TRUNC, 0644);
        copy(0, file);
        close(file);
    }
    if (OUTPUT_FILE[0]) {
        unlink(OUTPUT_FILE);
        judged_output = dup(1);
        dup2(open("/dev/null", O_WRONLY), 1);
    }
}

__attribute__((destructor(101))) static void after(void) {
    if (OUTPUT_FILE[0]) {
#ifdef __cplusplus
        std::cout.flush();
#endif
        fflush(NULL);
        copy(open(OUTPUT_FILE, O_RDONLY), judged_output);
    }
}
