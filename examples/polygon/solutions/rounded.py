# Dividing with / gives a float, which keeps only about 16 digits.
n = int(input())
print(int(n * (n + 1) / 2))
