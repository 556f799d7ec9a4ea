"""Types some jobs at a shell on a terminal, each after the words of our arguments, and prints their statuses."""

import os
import pty
import re
import select
import shlex
import sys

PROMPT = rb"\[(\d+)\]> "


def main() -> None:
    child, terminal = pty.fork()
    if child == 0:
        os.execvpe("bash", ["bash", "--norc", "--noediting", "-i"], {**os.environ, "PS1": "[$?]> "})
    unread = b""

    def expect(pattern: bytes) -> bytes:
        nonlocal unread
        while not (found := re.search(pattern, unread)):
            if not select.select([terminal], [], [], 30)[0]:
                sys.exit(f"no {pattern!r} in {unread!r}")
            unread += os.read(terminal, 4096)
        unread = unread[found.end() :]
        return found.groups(b"")[0] if found.groups() else b""

    def type_in(keys: str) -> None:
        os.write(terminal, keys.encode())

    def start(script: str, after: str = "") -> None:
        type_in(shlex.join([*sys.argv[1:], "sh", "-c", script]) + after + "\n")

    def print_status() -> None:
        print(expect(PROMPT).decode())

    expect(PROMPT)
    start("kill -TSTP $$; exit 3")
    print_status()
    type_in("fg\n")
    print_status()

    start('trap "" TSTP; echo $((6 * 7)); read line; exit 4')
    expect(b"42")
    type_in("\x1a\n")
    print_status()

    start("echo $((6 * 7)); read line; echo $((7 * 7)); read line")
    expect(b"42")
    type_in("\x1a")
    print_status()
    type_in("fg\n\n")
    expect(rb"\n49\r")
    type_in("\x03")
    print_status()

    start("exec timeout 20 sh -c 'read line; exit 6'")
    type_in("\n")
    print_status()

    start("read line; exit 5", " & wait $!")
    print_status()
    type_in("fg\n\n")
    print_status()


main()
