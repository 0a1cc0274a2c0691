/**
 * The servers that the clients call, each in its own process.
 */
@NullMarked
package dev.tcppool.benchmarks.servers;

import org.jspecify.annotations.NullMarked;
