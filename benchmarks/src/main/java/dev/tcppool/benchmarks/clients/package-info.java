/**
 * tcp-pool and its peers, behind one interface.
 */
@NullMarked
package dev.tcppool.benchmarks.clients;

import org.jspecify.annotations.NullMarked;
