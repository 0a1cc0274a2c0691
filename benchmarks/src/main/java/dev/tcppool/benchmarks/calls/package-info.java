/**
 * The suites that time calls to healthy servers.
 */
@NullMarked
package dev.tcppool.benchmarks.calls;

import org.jspecify.annotations.NullMarked;
