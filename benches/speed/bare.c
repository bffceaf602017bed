/* The least that a judge can do: for each case, launch the program, read it, and compare. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST = 1 << 16 };

static size_t read_all(int fd, char *buffer) {
    size_t length = 0;
    for (ssize_t got; (got = read(fd, buffer + length, LARGEST - length)) > 0;) length += got;
    close(fd);
    return length;
}

/* Usage: bare PROGRAM NAME.in... */
int main(int argc, char **argv) {
    static char output[LARGEST], answer[LARGEST], path[4096];
    for (int i = 2; i < argc; i++) {
        int input = open(argv[i], O_RDONLY | O_CLOEXEC), ends[2], status;
        if (input < 0 || pipe(ends)) return 2;
        pid_t child = vfork();
        if (child == 0) {
            dup2(input, 0);
            dup2(ends[1], 1);
            execl(argv[1], argv[1], (char *)NULL);
            _exit(127);
        }
        close(input);
        close(ends[1]);
        size_t length = read_all(ends[0], output);
        waitpid(child, &status, 0);
        snprintf(path, sizeof path, "%.*sans", (int)strlen(argv[i]) - 2, argv[i]);
        if (status || read_all(open(path, O_RDONLY), answer) != length) return 1;
        if (memcmp(output, answer, length)) return 1;
    }
    return 0;
}
