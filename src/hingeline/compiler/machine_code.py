"""Turns LLVM IR into a function of this processor, through the disk cache."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm

from hingeline.common.cache import cache_key, read_cached, write_cached

QUEUE_SLOTS = 16

# `run` takes the tiles in turn. In `share`, a thread takes those of its own queue and then steals from the others',
# by an atomic count. A queue is 16 slots, to fill two cache lines: the next tile, the end, and the tiles done by all.
# Thread 0 then waits a moment for the rest, as that is quicker than being woken. It returns whether all are done.
_ENTRY_POINTS = """
define void @run(ptr %arguments) nounwind {
entry:
  %count = load i64, ptr %arguments
  br label %test
test:
  %first = phi i64 [0, %entry], [%next, %body]
  %is_left = icmp slt i64 %first, %count
  br i1 %is_left, label %body, label %end
body:
  call void @tile(ptr %arguments, i64 %first)
  %next = add i64 %first, WIDTH
  br label %test
end:
  ret void
}

define i64 @share(ptr %arguments, ptr %queues, i64 %threads, i64 %thread) nounwind {
entry:
  br label %claim
claim:
  %visited = phi i64 [0, %entry], [%visited, %work], [%now_visited, %leave]
  %done = phi i64 [0, %entry], [%now_done, %work], [%done, %leave]
  %turn = add i64 %thread, %visited
  %queue = urem i64 %turn, %threads
  %next_place = getelementptr [16 x i64], ptr %queues, i64 %queue, i64 0
  %end_place = getelementptr [16 x i64], ptr %queues, i64 %queue, i64 1
  %number = atomicrmw add ptr %next_place, i64 1 seq_cst
  %end = load i64, ptr %end_place
  %is_left = icmp slt i64 %number, %end
  br i1 %is_left, label %work, label %leave
work:
  %first = mul i64 %number, WIDTH
  call void @tile(ptr %arguments, i64 %first)
  %now_done = add i64 %done, 1
  br label %claim
leave:
  %now_visited = add i64 %visited, 1
  %has_queue = icmp slt i64 %now_visited, %threads
  br i1 %has_queue, label %claim, label %report
report:
  %total_place = getelementptr i64, ptr %queues, i64 2
  %earlier = atomicrmw add ptr %total_place, i64 %done seq_cst
  %count = load i64, ptr %arguments
  %patience = icmp eq i64 %thread, 0
  %most_looks = select i1 %patience, i64 100000, i64 0
  br label %look
look:
  %looks = phi i64 [0, %report], [%now_looks, %look]
  %total = load atomic i64, ptr %total_place seq_cst, align 8
  %items = mul i64 %total, WIDTH
  %is_finished = icmp sge i64 %items, %count
  %now_looks = add i64 %looks, 1
  %is_tired = icmp sgt i64 %now_looks, %most_looks
  %stops = or i1 %is_finished, %is_tired
  br i1 %stops, label %finish, label %look
finish:
  %answer = zext i1 %is_finished to i64
  ret i64 %answer
}
"""


class EntryPoints(NamedTuple):
    """They release the GIL. The first argument is the count of items."""

    run: Callable[[ctypes.c_void_p], None]
    share: Callable[[int, int, int, int], int]
    engine: Any
    """It owns their code."""


@cache
def _processor() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot read them on every system, and then goes by the processor's name
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _machine(triple: str, processor: str, features: str) -> Any:
    return llvm.Target.from_triple(triple).create_target_machine(cpu=processor, features=features, opt=2, jit=True)


def object_code(module: str, width: int, target: tuple[str, str, str]) -> bytes:
    """For a target triple, processor and features. The graph was optimised already, so this only generates code."""
    machine, parsed = _machine(*target), llvm.parse_assembly(module + _ENTRY_POINTS.replace("WIDTH", str(width)))
    parsed.triple, parsed.data_layout = machine.triple, str(machine.target_data)
    parsed.verify()
    return bytes(machine.emit_object(parsed))


def entry_points(identity: str, module: Callable[[], str], width: int) -> EntryPoints:
    """`module` gives the IR, and is called only if the cache has nothing for that identity."""
    target = _processor()
    key = cache_key(repr((target, llvmlite.__version__, width, _ENTRY_POINTS)).encode(), identity.encode())
    if not (code := bytes(read_cached(key) or b"")):
        write_cached(key, code := object_code(module(), width, target))
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(*target))
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    pointer, integer = ctypes.c_void_p, ctypes.c_int64
    run = ctypes.CFUNCTYPE(None, pointer)(engine.get_function_address("run"))
    share = ctypes.CFUNCTYPE(integer, pointer, pointer, integer, integer)(engine.get_function_address("share"))
    return EntryPoints(run, share, engine)
