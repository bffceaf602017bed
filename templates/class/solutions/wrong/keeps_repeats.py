input()
scores = sorted(map(int, input().split()), reverse=True)
print(scores[1])
