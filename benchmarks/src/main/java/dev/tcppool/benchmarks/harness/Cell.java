package dev.tcppool.benchmarks.harness;

/**
 * One figure of a table.
 *
 * @param contender the name; cells with the same one share a JVM
 * @param client what to time
 * @param settings what the client is made from; the JVM keeps it until they change
 * @param callers who calls
 * @param size the payload's bytes
 */
public record Cell(String contender, Class<? extends Client> client, Settings settings, Callers callers, int size) {

	@Override
	public String toString() {
		return this.contender + ", " + this.callers.label() + ", " + this.size + " B";
	}

}
