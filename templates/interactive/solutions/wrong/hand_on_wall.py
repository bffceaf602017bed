"""Keeps its right hand on the wall, which is enough only where there are no loops."""

facing, reply = 0, ""
while reply != "ladder":
    print("NESW"[facing], flush=True)
    reply = input()
    facing = (facing + (1 if reply == "moved" else -1)) % 4
