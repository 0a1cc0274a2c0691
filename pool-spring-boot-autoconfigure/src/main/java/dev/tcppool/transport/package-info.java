/**
 * Internal: event loops, sockets, TLS and frame buffers, shared by client and server.
 */
@NullMarked
package dev.tcppool.transport;

import org.jspecify.annotations.NullMarked;
