// Compares an output with the answer as minos does, under the settings above.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { char *at, *end; } Text;

static Text read_whole(FILE *file) {
    char *bytes = NULL;
    size_t length = 0;
    for (size_t room = 1 << 16; !bytes || !feof(file); room *= 2) {
        if (!file || ferror(file) || !(bytes = realloc(bytes, room + 1))) exit(1);
        length += fread(bytes + length, 1, room - length, file);
    }
    bytes[length] = 0;
    for (size_t i = 0; IGNORE_CASE && i < length; i++) bytes[i] = tolower((unsigned char)bytes[i]);
    return (Text){bytes, bytes + length};
}

// Takes the white space at the start of a text, or the token there.
static Text take(Text *text, int is_space) {
    char *start = text->at;
    while (text->at < text->end && !isspace((unsigned char)*text->at) == !is_space) text->at++;
    return (Text){start, text->at};
}

static int is_same(Text a, Text b) {
    return a.end - a.at == b.end - b.at && !memcmp(a.at, b.at, a.end - a.at);
}

// Moves past the last line break in some white space, and returns the number of line breaks.
static long skip_lines(Text *space) {
    long lines = 0;
    for (char *next; (next = memchr(space->at, '\n', space->end - space->at)); lines++) space->at = next + 1;
    return lines;
}

// A decimal number, each of whose digits counts `factor` times. The next digit is of the power `power`.
typedef struct { Text digits; long long power, factor; } Number;

static int read_number(Text token, Number *number) {
    char *start = token.at + (*token.at == '+' || *token.at == '-');
    char *point = start + strspn(start, "0123456789"), *end = point, *rest;
    if (*point == '.') end += 1 + strspn(point + 1, "0123456789");
    long long exponent = tolower((unsigned char)*end) == 'e' ? strtoll(end + 1, &rest, 10) : (rest = end, 0);
    if (end - start == (*point == '.') || rest == end + 1 || rest != token.end || exponent != (int)exponent) return 0;
    *number = (Number){{start, end}, exponent + (point - start) - 1, *token.at == '-' ? -1 : 1};
    return 1;
}

// Adds three numbers from the highest power down, until the sum is more than the rest could undo.
static int is_sum_positive(Number *terms) {
    const __int128 decisive = (__int128)10000000000 * 10000000000;
    __int128 sum = 0;
    for (long long power = 0;;) {
        Number *next = NULL;
        for (Number *it = terms; it < terms + 3; it++) {
            it->digits.at += it->digits.at < it->digits.end && *it->digits.at == '.';
            if (it->digits.at < it->digits.end && (!next || it->power > next->power)) next = it;
        }
        for (; next && sum && sum <= decisive && sum >= -decisive && power > next->power; power--) sum *= 10;
        if (!next || (sum && power > next->power)) return sum > 0;
        sum += (*next->digits.at++ - '0') * next->factor;
        power = next->power--;
    }
}

// Whether |a - b| <= digits * 10^shift * |scale|. Negative digits stand for no tolerance.
static int is_within(Number a, Number b, Number scale, long long digits, int shift) {
    Number bound = {scale.digits, scale.power + shift, -digits};
    Number less_a = {a.digits, a.power, -a.factor}, less_b = {b.digits, b.power, -b.factor};
    return digits >= 0 && !is_sum_positive((Number[]){a, less_b, bound}) && !is_sum_positive((Number[]){less_a, b, bound});
}

static int is_close(Text answer, Text output) {
    char digit[] = "1";
    Number a, b, one = {{digit, digit + 1}, 0, 1};
    return read_number(answer, &a) && read_number(output, &b) && (is_within(a, b, one, ABSOLUTE) || is_within(a, b, a, RELATIVE));
}

// Returns the output's line of the first difference, or 0 if there is none.
static long first_difference(Text answer, Text output) {
    for (long line = 1;;) {
        Text space = take(&answer, 1), their_space = take(&output, 1);
        Text token = take(&answer, 0), their_token = take(&output, 0);
        if (EXACT_SPACE && !is_same(space, their_space)) return line;
        long lines = skip_lines(&space), their_lines = skip_lines(&their_space);
        line += their_lines;
        if (token.at == token.end || their_token.at == their_token.end) return is_same(token, their_token) ? 0 : line;
        if (!TOKENS && (lines != their_lines || (!ANY_SPACING && !is_same(space, their_space)))) return line;
        if (!is_same(token, their_token) && !is_close(token, their_token)) return line;
    }
}

// Both systems give the input and the answer. CMS then gives the output, and Kattis a folder for messages.
int main(int count, char **paths) {
    if (count < 4) return 1;
    long line = first_difference(read_whole(fopen(paths[2], "rb")), read_whole(KATTIS ? stdin : fopen(paths[3], "rb")));
    if (!KATTIS) {
        puts(line ? "0" : "1");
        return fputs(line ? "translate:wrong\n" : "translate:success\n", stderr) < 0;
    }
    char path[4200];
    snprintf(path, sizeof path, "%s/judgemessage.txt", paths[3]);
    if (line && freopen(path, "w", stdout)) printf("line %ld differs from the answer\n", line);
    return line ? 43 : 42;
}
