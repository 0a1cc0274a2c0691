/**
 * The command line of the benchmarks.
 */
@NullMarked
package dev.tcppool.benchmarks;

import org.jspecify.annotations.NullMarked;
