/**
 * Times the listening side beside other servers.
 */
@NullMarked
package dev.tcppool.benchmarks.server;

import org.jspecify.annotations.NullMarked;
