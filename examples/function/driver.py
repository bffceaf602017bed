from median import median

print(f"{median([int(word) for word in input().split()]):g}")
