/* Runs a command as on another kernel: imitate TRAIT,TRAIT COMMAND... */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))

/* Gives `result` to the calls of `number` whose argument has all of `bits`. */
static void rule(int number, int argument, unsigned bits, unsigned result) {
    struct sock_filter steps[] = {
        LOAD(nr),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 4),
        LOAD(args[argument]),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, bits),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, bits, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, result),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        _exit(99);
}

static void refuse(int number, int error) { rule(number, 0, 0, SECCOMP_RET_ERRNO | error); }

/* Makes every traced call of the command and its descendants return 1. */
static int trace(pid_t command) {
    int status;
    waitpid(command, &status, WUNTRACED);
    long follow = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
    if (ptrace(PTRACE_SEIZE, command, 0, follow | PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL)) return 99;
    kill(command, SIGCONT);
    for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;) {
        if (pid == command && !WIFSTOPPED(status)) return WIFEXITED(status) ? WEXITSTATUS(status) : 99;
        int event = status >> 16;
        if (event == PTRACE_EVENT_SECCOMP) {
            ptrace(PTRACE_POKEUSER, pid, offsetof(struct user_regs_struct, orig_rax), -1L);
            ptrace(PTRACE_POKEUSER, pid, offsetof(struct user_regs_struct, rax), 1L);
        }
        if (WIFSTOPPED(status)) ptrace(PTRACE_CONT, pid, 0, event ? 0L : (long)WSTOPSIG(status));
    }
    return 99;
}

int main(int count, char **words) {
    if (count < 3) return 99;
#define HAS(trait) (strstr(words[1], trait) != NULL)
    if (HAS("first-landlock")) {
        pid_t command = fork();
        if (command) return trace(command);
        raise(SIGSTOP);
        /* With this flag, the call asks for the version. */
        rule(SYS_landlock_create_ruleset, 2, 1, SECCOMP_RET_TRACE);
    }
    if (HAS("no-landlock")) refuse(SYS_landlock_create_ruleset, ENOSYS);
    if (HAS("disabled-landlock")) refuse(SYS_landlock_create_ruleset, EOPNOTSUPP);
    if (HAS("no-setattr")) refuse(SYS_mount_setattr, ENOSYS);
    if (HAS("no-namespaces")) refuse(SYS_unshare, ENOSYS);
    if (HAS("denied-namespaces")) refuse(SYS_unshare, EPERM);
    if (HAS("no-spec-allow"))
        rule(SYS_seccomp, 1, SECCOMP_FILTER_FLAG_SPEC_ALLOW, SECCOMP_RET_ERRNO | EINVAL);
    execv(words[2], words + 2);
    return 99;
}
