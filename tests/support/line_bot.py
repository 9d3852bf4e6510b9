"""A program for tests: `line_bot.py HOW [LOG]`. It makes its first legal move, unless HOW says."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

(how, _, memory), log = sys.argv[1].partition("+"), sys.argv[2:]
for line in sys.stdin:
    message = json.loads(line)
    for path in log:
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(json.dumps(message | {"pid": os.getpid()}) + "\n")
    if message["type"] == "hello" and "forgets" in (how, memory):
        print('{"memory": false}')
    if message["type"] != "act":
        continue
    view = message["view"]
    move, fails = view["moves"][0], view["phase"] == "trick" and view["hand"][0][0] == "2"
    if how == "crashes" and fails:
        sys.exit(3)
    if how in ("hangs", "leaves") and fails:
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)", *sys.argv])
        if how == "leaves":  # as soon as its input closes
            sys.exit(sys.stdin.read())
        time.sleep(300)
    while how == "floods":
        sys.stdout.write("x" * 1000)
    if how == "chatters" and fails:
        move = f"thinking\n{move}"
    if how == "dawdles" and fails:
        print("thinking", flush=True)
        time.sleep(0.2)
    if how == "repeats":
        move = f"{move}\n{move}"
    if how == "slips" and fails and "error" not in message:
        move = "fold"
    forms = {"quotes": json.dumps(move), "wraps": json.dumps({"move": move})}
    forms["shouts"] = f"\r\n{move.upper()}\r"
    sys.stdout.write(forms.get(how, move) + "\n")
    if how != "buffers":
        sys.stdout.flush()
