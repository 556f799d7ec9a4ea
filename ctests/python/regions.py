"""Marks regions in each way. The script checks what a recorder saw of them."""

import asyncio
import unittest

import papimem

check = unittest.TestCase()


@papimem.region("recursion")
def factorial(n):
    """Its own words."""
    return n * factorial(n - 1) if n else 1


@papimem.region("generator")
def echo():
    try:
        yield (yield 1)
    except KeyError:
        yield "caught"


async def task(result):
    await asyncio.sleep(0)
    await asyncio.sleep(0)
    return result


async def interleave():
    return await asyncio.gather(papimem.region("first task")(task)(1), papimem.region("second task")(task)(2))


with papimem.region("löad"):
    table = b"x" * (64 << 20)
    del table

assert factorial(3) == 6 and factorial.__doc__ == "Its own words."
with check.assertRaises(KeyError), papimem.region("raises"):
    raise KeyError

steps = echo()
assert (next(steps), steps.send("sent"), steps.throw(KeyError)) == (1, "sent", "caught")
steps.close()
assert next(steps, None) is None
assert asyncio.run(interleave()) == [1, 2]

for name, error in [(factorial, TypeError), ("a\0b", ValueError), ("x" * 1024, ValueError)]:
    with check.assertRaises(error):
        papimem.region(name)
