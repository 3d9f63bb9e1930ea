"""The code that runs in the student's process. Of the engine it imports only `causes.py`.

Start at `child.py`, which is the life of one sandbox from loading to its last reply.

    server.py       forks each sandbox, after `warm_up.py` has done the work that they all share
    confine/        takes away a new sandbox's access to the machine
    load/           runs the student's script or notebook, to get the names that it defines
    handler.py      answers the judge's requests by calling those names
    forbid/         notices a call of a function that the question forbids
    protocol.py     lists the messages to and from the judge, which `wire.py` turns into bytes
    plain_data.py   turns a result of any type into something that can be sent
    substitutes.py  puts the reference's functions in place of the student's wrong helpers
    holders.py      searches the student's objects for the functions that they hold
    console.py      provides `print` and `input`
    folders.py      removes a sandbox's folder
"""
