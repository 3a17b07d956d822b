"""Decode Draco meshes from standard input to standard output. accessors.py runs it as a script."""

import io
import pickle
import sys

import DracoPy
import numpy as np

from hingeline.gltf.subprocesses import limit_memory


def main() -> None:
    room, jobs = pickle.load(sys.stdin.buffer)
    limit_memory(room)
    for data, attribute_ids in jobs:
        mesh = DracoPy.decode(data)
        attributes = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
        reply = io.BytesIO()
        for array in (np.reshape(mesh.faces, (-1, 3)), *(attributes[number] for number in attribute_ids)):
            np.save(reply, array, allow_pickle=False)
        room -= reply.tell()
        if room < 0:
            sys.exit(1)
        sys.stdout.buffer.write(reply.getbuffer())
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
