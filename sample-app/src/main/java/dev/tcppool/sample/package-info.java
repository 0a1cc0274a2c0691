/**
 * A web application that calls a small fleet of TCP servers, all in one process.
 */
@NullMarked
package dev.tcppool.sample;

import org.jspecify.annotations.NullMarked;
