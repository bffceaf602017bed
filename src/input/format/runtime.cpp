// An input validator, written by minos from the problem's input format. It exits with 42 if the
// input is valid. An argument names a group, whose narrower bounds then apply.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

using Big = __int128;
using Edges = std::vector<std::pair<long long, long long>>;
using Texts = std::initializer_list<const char *>;

std::string input, token;
size_t at;
long line, empty_rounds;
bool begun;

void require(bool holds, const char *what) {
    if (holds) return;
    std::fprintf(stderr, "line %ld: %s\n", line, what);
    std::exit(43);
}

Big big(const char *text) {
    if (*text == '-') return -big(text + 1);
    Big value = 0;
    while (*text) value = value * 10 + (*text++ - '0');
    return value;
}

// Results stop here, so that no step can overflow.
const Big MOST = big("10000000000000000000000000000000000000");

Big Min(Big a, Big b) { return a < b ? a : b; }
Big Max(Big a, Big b) { return a < b ? b : a; }
Big Add(Big a, Big b) { return Max(-MOST, Min(a + b, MOST)); }
Big Sub(Big a, Big b) { return Add(a, -b); }
Big Div(Big a, Big b) { return b ? a / b : MOST; }
Big Rem(Big a, Big b) { return b ? a % b : a; }
Big Mul(Big a, Big b) {
    if (a && Max(b, -b) > MOST / Max(a, -a)) return (a < 0) == (b < 0) ? MOST : -MOST;
    return a * b;
}
Big Pow(Big a, Big b) {
    Big result = b >= 0;
    for (b = Min(b, 128 + b % 2); b > 0; b--) result = Mul(result, a);
    return result;
}
Big Distance(Big a, Big b) { return Max(Sub(a, b), Sub(b, a)); }
Big Gcd(Big a, Big b) { return b ? Gcd(b, a % b) : Max(a, -a); }
Big And(Big a, Big b) { return a && b; }
Big Or(Big a, Big b) { return a || b; }

// Whether an expression has named an element that is not there.
bool missed;

// The elements of an array, the letters of a word, or the values of a number over the rounds.
struct List {
    std::vector<long long> items;
    Big sum = 0, min = 0, max = 0, counted = 0, names = 0;
    // How often each of the items that are `counted` comes, and the first place of each name.
    std::map<Big, Big> tally;
    std::map<std::string, Big> places;

    Big size() const { return items.size(); }
    Big different() {
        while (counted < size()) tally[items[counted++]]++;
        return tally.size();
    }
    Big times(Big item) { return different() && tally.count(item) ? tally[item] : 0; }
    void push(Big item) {
        min = size() ? Min(min, item) : item;
        max = size() ? Max(max, item) : item;
        sum += item;
        items.push_back(item);
    }
    void spell(const std::string &word) {
        items.clear(), tally.clear(), counted = 0;
        for (char letter : word) push(letter);
    }
    Big get(Big position) const {
        if (1 <= position && position <= size()) return items[position - 1];
        missed = true;
        return 0;
    }
    template <class Test> Big count(Test test) const {
        bool outer = missed;
        Big found = 0;
        for (Big i = 1; i <= size(); i++) {
            missed = false;
            found += test(i) && !missed;
        }
        missed = outer;
        return found;
    }
};

template <class Test> bool holds(Big times, Test test) {
    for (Big i = 1; i <= times; i++) {
        missed = false;
        if (!test(i) && !missed) return false;
    }
    return true;
}

// The Miller-Rabin test, which is exact for 64 bits with these bases.
bool is_prime(Big number) {
    if (number < 2) return false;
    for (Big base : {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37}) {
        if (number % base == 0) return number == base;
        Big odd = number - 1, power = 1;
        while (odd % 2 == 0) odd /= 2;
        for (Big rest = odd; rest; rest /= 2, base = base * base % number) {
            if (rest % 2) power = power * base % number;
        }
        if (power == 1) continue;
        for (; power != number - 1; power = power * power % number) {
            if ((odd *= 2) == number - 1) return false;
        }
    }
    return true;
}

bool is_balanced(const std::string &word) {
    const std::string brackets = "()[]{}<>";
    std::string awaited;
    for (char letter : word) {
        size_t place = brackets.find(letter);
        if (place == std::string::npos) continue;
        if (place % 2 == 0) {
            awaited += brackets[place + 1];
        } else {
            if (awaited.empty() || awaited.back() != letter) return false;
            awaited.pop_back();
        }
    }
    return awaited.empty();
}

bool at_end() { return at == input.size(); }

// The longest of the texts that starts at `from` and, unless it is a part of a token, ends at white space.
std::string longest(Texts texts, size_t from = at, bool is_part = false) {
    std::string found;
    for (const char *text : texts) {
        size_t size = std::strlen(text);
        if (size > found.size() && from < input.size() && input.compare(from, size, text) == 0 &&
            (is_part || static_cast<unsigned char>(input[from + size]) <= ' ')) {
            found = text;
        }
    }
    return found;
}

// Whether the next value is one of `own`, and no longer one of `all`.
bool leads(Texts own, Texts all) {
    std::string found = longest(own, at + begun);
    return !found.empty() && found == longest(all, at + begun);
}

std::string since(size_t from) { return from < at ? input.substr(from, at - from) : ""; }

// Whether the line ends here, or its next value is one of the texts.
bool is_before(Texts texts) {
    return at_end() || input[at] == '\n' || !longest(texts, at + begun).empty();
}

void line_end() {
    require(!at_end() && input[at] == '\n', "expected the end of the line");
    at++, line++, begun = false;
}

bool accept_line(const std::string &text) {
    require(!at_end(), "expected the last line");
    if (input.compare(at, text.size() + 1, text + "\n") != 0) return false;
    at += text.size();
    line_end();
    return true;
}

std::string peek(char lowest) {
    size_t end = at;
    while (end < input.size() && static_cast<unsigned char>(input[end]) >= lowest) end++;
    return input.substr(at, end - at);
}

void separator() {
    if (begun) require(!at_end() && input[at++] == ' ', "expected a space");
    begun = true;
}

void next_token(char lowest = '!') {
    separator();
    token = peek(lowest);
    at += token.size();
}

// Reads a part of a token: at most so many of these letters, of which the first may be `sign`.
void next_part(const std::string &letters, Big longest, char sign) {
    separator();
    size_t start = at;
    if (sign && input[at] == sign) at++;
    while (!at_end() && at - start < longest && letters.find(input[at]) != letters.npos) at++;
    token = since(start);
}

// The number times ten to the `kept`. Any further digits keep its last place from being 0. It is
// padded with zeros if it has a `width`.
Big number(size_t fewest, size_t most, size_t kept, size_t width, bool is_part) {
    const std::string digits = most ? "0123456789." : "0123456789";
    is_part ? next_part(digits, width ? width : MOST, width ? 0 : '-') : next_token();
    if (width) {
        require(token.size() == width && token.find_first_not_of(digits) == token.npos,
                "expected a padded number");
        return big(token.c_str());
    }
    size_t start = token[0] == '-', point = std::min(token.find('.'), token.size());
    size_t places = point == token.size() ? 0 : token.size() - point - 1;
    require(point > start && (token[start] != '0' || point == start + 1) &&
                point + 1 != token.size() && fewest <= places && places <= most,
            "expected a plain number");
    Big value = 0;
    for (size_t i = start; i < token.size(); i++) {
        if (i == point) continue;
        require('0' <= token[i] && token[i] <= '9', "expected a plain number");
        if (i > point + kept) value += token[i] != '0' && value % 10 == 0;
        else if (value < MOST / 10) value = value * 10 + (token[i] - '0');
    }
    require(value || !start, "expected a plain number");
    for (; places < kept; places++) value = Mul(value, 10);
    return start ? -value : value;
}

// Gives the length.
Big word(const std::string &letters, Big longest, bool is_part) {
    is_part ? next_part(letters, longest, 0) : next_token(letters.find(' ') == letters.npos ? '!' : ' ');
    require(token.find_first_not_of(letters) == std::string::npos, "a letter is not allowed");
    return token.size();
}

// Gives the word's place among the names of the list, or 0.
Big name(List &list, bool has_spaces) {
    next_token(has_spaces ? ' ' : '!');
    return list.places[token];
}

Big choice(Texts texts, bool is_part) {
    separator();
    token = longest(texts, at, is_part);
    at += token.size();
    return std::find(texts.begin(), texts.end(), token) - texts.begin();
}

void once(const std::string &letters, size_t start) {
    for (char letter : letters) {
        require(std::count(input.begin() + start, input.begin() + at, letter) == 1,
                "a letter must come exactly once");
    }
}

// Holds the grid that starts at `start` to its way over the `open` letters and those that come `once`.
void passage(const std::string &open, const std::string &once, bool joins_all, size_t start) {
    const std::string crossed = open + once, &joined = joins_all ? crossed : once;
    std::vector<std::string> rows;
    std::vector<std::pair<size_t, size_t>> goals, waiting;
    for (size_t end; start < at; start = end + 1) {
        end = input.find('\n', start);
        rows.push_back(input.substr(start, end - start));
        for (size_t column = 0; column < end - start; column++) {
            if (joined.empty() && goals.size() == 2) goals.pop_back();
            if (joined.empty() || joined.find(rows.back()[column]) != joined.npos) {
                goals.emplace_back(rows.size() - 1, column);
            }
        }
    }
    if (!goals.empty()) waiting.push_back(goals[0]);
    while (!waiting.empty()) {
        size_t row = waiting.back().first, column = waiting.back().second;
        waiting.pop_back();
        if (row >= rows.size() || column >= rows[row].size()) continue;
        if (crossed.find(rows[row][column]) == crossed.npos) continue;
        rows[row][column] = '\n';
        waiting.insert(waiting.end(),
                       {{row + 1, column}, {row - 1, column}, {row, column + 1}, {row, column - 1}});
    }
    for (auto goal : goals) require(rows[goal.first][goal.second] == '\n', "the grid has no way through");
}

// The upper end of each range, by its lower end.
using Ranges = std::map<Big, Big>;

// Adds a range, unless it is empty or meets another.
bool add_apart(Ranges &ranges, Big lo, Big hi) {
    auto above = ranges.upper_bound(hi);
    if (hi < lo || (above != ranges.begin() && (--above)->second >= lo)) return false;
    return ranges.emplace(lo, hi).second;
}

// A number's line without the zeros that end it after the point, and without a point that is then last.
std::string shortest(std::string number) {
    number.pop_back();
    while (number.find('.') != number.npos && std::strchr("0.", number.back())) number.pop_back();
    return number + '\n';
}

std::string key(Big value) { return std::to_string(static_cast<long long>(value)) + "\n"; }

struct Rules {
    bool no_loops, no_repeats, connected, directed, acyclic, forest, rooted, ascending;
    bool path, reachable, strong;
};

std::set<long long> reached(const Edges &edges, long long start, bool forth, bool back) {
    std::map<long long, std::vector<long long>> leaving;
    for (auto edge : edges) {
        if (forth) leaving[edge.first].push_back(edge.second);
        if (back) leaving[edge.second].push_back(edge.first);
    }
    std::set<long long> found{start};
    std::vector<long long> open{start};
    for (size_t i = 0; i < open.size(); i++) {
        for (long long next : leaving[open[i]]) {
            if (found.insert(next).second) open.push_back(next);
        }
    }
    return found;
}

void graph(Big vertices, long long first, const Edges &edges, Rules rules) {
    require(vertices >= 0, "the number of vertices is negative");
    if (vertices > 0) {
        bool back = !rules.directed && !rules.acyclic;
        require(!rules.path || reached(edges, first, true, back).count(first + vertices - 1),
                "no path leads to the last vertex");
        require(!rules.connected || reached(edges, first, true, true).size() == vertices,
                "the graph is not connected");
        require(!(rules.reachable || rules.rooted) || reached(edges, first, true, false).size() == vertices,
                "a vertex cannot be reached from the first");
        require(!rules.strong || reached(edges, first, false, true).size() == vertices,
                "the graph is not strongly connected");
    }
    std::map<long long, size_t> numbers;
    for (auto edge : edges) {
        for (long long end : {edge.first, edge.second}) numbers.insert({end, numbers.size()});
    }
    std::vector<size_t> sets(numbers.size()), entering(numbers.size()), open;
    std::vector<std::vector<size_t>> leaving(numbers.size());
    for (size_t i = 0; i < sets.size(); i++) sets[i] = i;
    auto find = [&](size_t member) {
        while (sets[member] != member) member = sets[member] = sets[sets[member]];
        return member;
    };
    std::set<std::pair<size_t, size_t>> seen;
    for (auto edge : edges) {
        size_t u = numbers[edge.first], v = numbers[edge.second];
        require(!rules.no_loops || u != v, "the graph has a loop");
        require(!rules.ascending || edge.first < edge.second, "an edge has its higher end first");
        auto pair = rules.directed || u < v ? std::make_pair(u, v) : std::make_pair(v, u);
        require(!rules.no_repeats || seen.insert(pair).second, "an edge is there twice");
        size_t a = find(u), b = find(v);
        require(!rules.forest || a != b, "the graph has a cycle");
        sets[a] = b;
        entering[v]++;
        leaving[u].push_back(v);
    }
    for (size_t i = 0; i < sets.size(); i++) {
        if (!entering[i]) open.push_back(i);
    }
    for (size_t i = 0; i < open.size(); i++) {
        for (size_t v : leaving[open[i]]) {
            if (!--entering[v]) open.push_back(v);
        }
    }
    require(!rules.acyclic || open.size() == sets.size(), "the graph has a cycle");
}

void run(void (*format)()) {
    at = 0, line = 1, empty_rounds = 0, begun = false;
    format();
    require(at_end(), "expected the end of the input");
}

void read_input() {
    char buffer[1 << 16];
    while (size_t size = std::fread(buffer, 1, sizeof buffer, stdin)) input.append(buffer, size);
}
