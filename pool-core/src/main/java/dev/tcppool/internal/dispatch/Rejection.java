package dev.tcppool.internal.dispatch;

import dev.tcppool.TcpPoolException;

/**
 * The result of a call whose reply was classified as rejected.
 *
 * @param failure what its caller gets
 * @param reply all its frames, which are a late reply if the caller has given up
 */
public record Rejection(TcpPoolException failure, Object reply) {
}
