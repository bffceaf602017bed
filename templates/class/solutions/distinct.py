input()
scores = {int(word) for word in input().split()}
print(sorted(scores)[-2])
