package dev.tcppool.actuate;

import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPool;

/**
 * Watches an application's pools. Beans of this type apply to every pool, in their order.
 */
public interface PoolInstrumentation {

	/**
	 * Tells of a new pool, which may not have started yet.
	 * @param pool the pool
	 */
	default void added(TcpPool pool) {
	}

	/**
	 * Tells of a pool that was removed and closed.
	 * @param pool the pool
	 */
	default void removed(TcpPool pool) {
	}

	/**
	 * Wraps the template that the application gets, once for each pool.
	 * @param service the pool's name
	 * @param template the template so far
	 * @return the template to hand out
	 */
	default PooledTcpTemplate decorate(String service, PooledTcpTemplate template) {
		return template;
	}

}
