package dev.tcppool.benchmarks.harness;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;

/**
 * What this JVM has used so far.
 *
 * @param nanos the clock
 * @param cpuNanos the process's CPU time, in the kernel too
 * @param bytes what its live threads have allocated
 * @param compilingMillis the JIT's time
 */
public record Usage(long nanos, long cpuNanos, long bytes, long compilingMillis) {

	public static Usage now() {
		ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
		long bytes = Arrays.stream(threads.getThreadAllocatedBytes(threads.getAllThreadIds())).sum();
		long cpu = ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime();
		return new Usage(System.nanoTime(), cpu, bytes,
				ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
	}

	public Usage since(Usage start) {
		return new Usage(this.nanos - start.nanos, this.cpuNanos - start.cpuNanos, this.bytes - start.bytes,
				this.compilingMillis - start.compilingMillis);
	}

	public static void pause(double seconds) {
		pauseUntil(System.nanoTime() + (long) (seconds * 1e9));
	}

	public static void pauseUntil(long nanoTime) {
		for (long left = nanoTime - System.nanoTime(); left > 0; left = nanoTime - System.nanoTime()) {
			LockSupport.parkNanos(left);
		}
	}

}
