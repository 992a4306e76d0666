"""Runs sengi's stages as Spark jobs: spark-submit driver.py BINARY. application.go is its other half.

A stage is one shuffle of opaque frames. Its partitions come first, and after them are the mailboxes that hold the frames
for the coordinator. This keeps to what Spark 2.4 to 4 and Python 3.6 have.
"""

import ctypes
import fcntl
import functools
import json
import os
import queue
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
import zipimport
from typing import IO, Any, Callable, Dict, Iterable, Iterator, List, Optional, Tuple

from pyspark import RDD, SparkConf, SparkContext, SparkFiles, TaskContext
from pyspark.accumulators import AddingAccumulatorParam
from pyspark.serializers import NoOpSerializer

# A frame is its payload's length, its destination and the payload. On the link to sengi, the destination is a kind of message.
FAILURE, COORDINATOR = -2, -1
HELLO, COMMON, RUN, CANCEL, RELEASE, DESCRIBE, PROBE, TASK_ENDED, REPLY, ERROR, OVERFLOW = range(11)
HOPELESS = 3
# A task that reports its own failure after so many seconds is tried again only once.
SLOW_FAILURE = 10
CRASH_MARK = "sengi's task crashed: "
# The first mailbox takes about this much of a stage. The others share the rest, and are fetched one at a time.
MAILBOXES, FIRST_MAILBOX_BYTES = 64, 64 << 20
# Spark's other settings may hold secrets.
DESCRIBED = """master task.cpus cores.max default.parallelism executor.instances executor.cores executor.memory executor.memoryOverhead
    executor.memoryOverheadFactor dynamicAllocation.enabled dynamicAllocation.maxExecutors sengi.report"""


def frame_of(destination: int, payload: bytes) -> bytes:
    return struct.pack(">ii", len(payload), destination) + payload


def destination_of(frame: bytes) -> int:
    return int.from_bytes(frame[4:8], "big", signed=True)


def frames_in(stream: "IO[bytes]") -> "Iterator[bytes]":
    """Ends quietly inside a frame, since the writer has then died, and that shows elsewhere."""
    while True:
        header = stream.read(8)
        length = int.from_bytes(header[:4], "big")
        payload = stream.read(length)
        if len(header) < 8 or len(payload) < length:
            return
        yield header + payload


def start_task(arguments: "List[str]", stderr: "IO[bytes]") -> Any:
    # Spark has a worker read its zip files' directories again before every task, which takes longer than a small task does.
    if hasattr(zipimport.zipimporter, "invalidate_caches"):
        zipimport.zipimporter.invalidate_caches = lambda self: None  # type: ignore[method-assign]
    # Spark cancels a task by killing its worker. PR_SET_PDEATHSIG passes that on.
    linux = sys.platform == "linux"
    tie = functools.partial(ctypes.CDLL(None).prctl, 1, int(signal.SIGKILL)) if linux else None
    pipe = subprocess.PIPE
    child: Any = subprocess.Popen([SparkFiles.get("sengi")] + arguments, stdin=pipe, stdout=pipe, stderr=stderr, preexec_fn=tie)  # noqa: PLW1509
    for stream in (child.stdin, child.stdout) if linux else ():
        try:
            fcntl.fcntl(stream, 1031, 1 << 20)  # F_SETPIPE_SZ
        except OSError:
            pass
    return child


def feed(stdin: "IO[bytes]", common: "List[bytes]", frames: "Iterable[bytes]") -> int:
    """Returns the size of the frames. A task that stops reading has failed, and will say why."""
    size = 0
    try:
        for part in common:
            stdin.write(part)
        for frame in frames:
            size += stdin.write(frame)
        stdin.close()
    except BrokenPipeError:
        pass
    return size


def run_task(stage: "Dict[str, Any]", common: Any, news: Any, number: int, frames: "Iterable[bytes]") -> "Iterator[bytes]":
    """Yields a partition and a frame in turns, as Spark's PairwiseRDD reads them."""
    started, mailbox = time.time(), stage["Partitions"]
    room, written, overflow, failure = FIRST_MAILBOX_BYTES // stage["Tasks"], 0, [0] * MAILBOXES, b""
    folders = os.environ.get("SPARK_LOCAL_DIRS", tempfile.gettempdir()).split(",")
    with tempfile.TemporaryDirectory(dir=folders[number % len(folders)]) as scratch, tempfile.TemporaryFile(dir=scratch) as stderr:
        child = start_task(stage["Arguments"] + ["--number", str(number), "--scratch", scratch], stderr)
        try:
            # Even an empty input takes a delayed TCP acknowledgement to arrive, so the task does not wait for one.
            read = feed(child.stdin, common.value, frames if stage["Inputs"] else [])
            for count, frame in enumerate(frames_in(child.stdout)):
                partition = destination_of(frame)
                if partition == FAILURE:
                    failure = frame[8:]
                    continue
                if partition == COORDINATOR:
                    room -= len(frame)
                    box = 0 if room >= 0 else 1 + (number + count // 8) % (MAILBOXES - 1)
                    overflow[box] += len(frame)
                    partition = mailbox + box
                else:
                    written += len(frame)
                yield struct.pack(">q", partition)
                yield frame
            status = child.wait()
            read += sum(map(len, frames))
        finally:
            child.kill()
            child.wait()
        stderr.seek(max(0, stderr.seek(0, os.SEEK_END) - (64 << 10)))
        said = stderr.read().decode("ascii", "backslashreplace")
    sys.stderr.write(said)
    attempt: Any = TaskContext.get()
    tries = min(stage["Tries"], 2) if time.time() - started > SLOW_FAILURE else stage["Tries"]
    # Only an exception has Spark try again. It is logged, so it leaves out the script's line, which may hold a key.
    if failure and status != HOPELESS and attempt.attemptNumber() + 1 < tries:
        raise RuntimeError(ascii(json.loads(failure.decode())["Message"]))
    if status != 0 and not failure:
        raise RuntimeError(CRASH_MARK + json.dumps({"Status": status, "Stderr": said[:2000], "Host": socket.gethostname()}).encode().hex())
    cost = {"Stage": stage["Number"], "Number": number, "Seconds": time.time() - started, "Read": read, "Written": written}
    news.add([frame_of(FAILURE, failure) if failure else frame_of(TASK_ENDED, json.dumps(cost).encode())])
    yield struct.pack(">q", mailbox)
    yield frame_of(FAILURE, failure) if failure else frame_of(OVERFLOW, json.dumps(overflow).encode())


def platform_of_executor(_: Any) -> str:
    return os.uname().sysname + " " + os.uname().machine


class Link:
    """The connection to sengi. It is also the value of the accumulator to which tasks add their news."""

    def __init__(self, invitation: str) -> None:
        port, secret = invitation.split()
        self.socket, self.lock = socket.create_connection(("127.0.0.1", int(port))), threading.Lock()
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.send(frame_of(HELLO, secret.encode()))

    def send(self, frame: bytes) -> None:
        with self.lock:
            try:
                self.socket.sendall(frame)
            except OSError:
                pass  # The listener sees that sengi has gone.

    def __iadd__(self, frames: "List[bytes]") -> "Any":
        self.send(b"".join(frames))
        return self


class Application:
    def __init__(self, binary: str) -> None:
        self.binary = binary
        self.context: Any = None
        # Each stage's shuffle is kept with the broadcast that its tasks would need to run again.
        self.shuffles: Dict[int, Tuple[Any, Any]] = {}

    def start(self) -> None:
        conf = SparkConf()
        if not conf.contains("spark.executor.memoryOverheadFactor"):
            conf.setIfMissing("spark.executor.memoryOverhead", "%dm" % (1536 * int(conf.get("spark.executor.cores", "1"))))
        # Frames are compressed, and no task is nearer to its input than another. Only a collection frees a shuffle's files.
        for name, value in (
            ("shuffle.compress", "false"),
            ("locality.wait", "0"),
            ("cleaner.periodicGC.interval", "2min"),
            ("driver.maxResultSize", "0"),
        ):
            conf.setIfMissing("spark." + name, value)
        context = SparkContext(conf=conf)
        # The copy has a name that Spark reads as a path, and outlives an upgrade of the binary.
        context.addFile(shutil.copy(self.binary, os.path.join(tempfile.mkdtemp(dir=SparkFiles.getRootDirectory()), "sengi")))
        self.context = context

    def serve(self, link: Link, on_hang_up: "Callable[[], None]") -> None:
        """Answers requests one at a time, while a thread listens for cancellations."""
        requests: queue.Queue[Optional[Tuple[bytes, List[bytes]]]] = queue.Queue()

        def listen() -> None:
            common: List[bytes] = []
            try:
                for frame in frames_in(link.socket.makefile("rb")):
                    if destination_of(frame) == COMMON:
                        common.append(frame[8:])
                    elif destination_of(frame) == CANCEL:
                        self.context.cancelAllJobs()
                    else:
                        requests.put((frame, common))
                        common = []
            finally:
                on_hang_up()
                requests.put(None)

        threading.Thread(target=listen, daemon=True).start()
        for frame, common in iter(requests.get, None):
            try:
                reply = frame_of(
                    REPLY, json.dumps(self.answer(link, destination_of(frame), json.loads(frame[8:].decode()), common)).encode()
                )
            except Exception as error:  # noqa: BLE001
                reply = frame_of(ERROR, str(error).encode("utf-8", "replace"))
            link.send(reply)

    def answer(self, link: Link, kind: int, request: Any, common: "List[bytes]") -> Any:
        if self.context is None:
            self.start()
        if kind == RUN:
            return self.run(link, request, common)
        if kind == RELEASE:
            return self.shuffles.pop(request)[1].destroy()
        if kind == PROBE:
            return self.context.parallelize([0], 1).map(platform_of_executor).collect()[0]
        if self.context._jsc.sc().isStopped():
            raise RuntimeError("the application has ended")
        described = {name: self.context._conf.get("spark." + name, "") for name in DESCRIBED.split()}
        return dict(described, cores=str(self.context.defaultParallelism))

    def part_of(self, shuffle: Any, wanted: range) -> Any:
        jvm = self.context._jvm
        # A Scala Seq is a function of its indexes.
        flags = jvm.PythonUtils.toSeq([index in wanted for index in range(shuffle.getNumPartitions())])
        return RDD(jvm.org.apache.spark.rdd.PartitionPruningRDD.create(shuffle.rdd(), flags).toJavaRDD(), self.context, NoOpSerializer())

    def run(self, link: Link, stage: "Dict[str, Any]", parts: "List[bytes]") -> None:
        context, jvm, mailbox = self.context, self.context._jvm, stage["Partitions"]
        context.setLocalProperty("spark.job.description", stage["Name"])
        stage["Tries"] = context._jsc.sc().taskScheduler().maxTaskFailures()
        if stage["Inputs"]:
            # RDDs with equal partitioners are united partition by partition.
            united = functools.reduce(lambda a, b: a.union(b), [self.shuffles[earlier][0] for earlier in stage["Inputs"]])
            source = self.part_of(united, range(stage["Tasks"]))
        else:
            source = context.parallelize([], stage["Tasks"])
        common, news = context.broadcast(parts), context.accumulator(link, AddingAccumulatorParam([]))
        try:
            # This is RDD.partitionBy without its buffers and its pickling.
            keyed = source.mapPartitionsWithIndex(functools.partial(run_task, stage, common, news))
            keyed._bypass_serializer = True
            pairs = jvm.PairwiseRDD(keyed._jrdd.rdd()).asJavaPairRDD()
            shuffle = jvm.PythonRDD.valueOfPair(pairs.partitionBy(jvm.PythonPartitioner(mailbox + MAILBOXES, 0)))
            expected = [0] * MAILBOXES
            for box in range(MAILBOXES):
                if box == 0 or expected[box]:
                    for frame in self.part_of(shuffle, range(mailbox + box, mailbox + box + 1)).collect():
                        if destination_of(frame) == OVERFLOW:
                            expected = [a + b for a, b in zip(expected, json.loads(frame[8:].decode()))]
                        else:
                            expected[box] -= len(frame)
                            link.send(frame)
                    if expected[box]:
                        raise RuntimeError("a task that ran twice gave two different results")
        except BaseException:
            common.destroy()
            raise
        self.shuffles[stage["Number"]] = shuffle, common


def main(binary: str) -> None:
    application = Application(binary)

    def leave() -> None:
        """The process group is spark-submit's own, and Spark cleans up when it is told to end."""
        try:
            if application.context is not None:
                application.context.stop()
        finally:
            os.killpg(0, signal.SIGTERM)

    application.serve(Link(os.environ.pop("SENGI_DRIVER")), leave)


if __name__ == "__main__":
    main(sys.argv[1])
