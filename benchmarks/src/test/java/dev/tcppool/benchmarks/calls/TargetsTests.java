package dev.tcppool.benchmarks.calls;

import java.util.Arrays;
import java.util.List;

import dev.tcppool.benchmarks.harness.Cell;
import dev.tcppool.benchmarks.harness.Options;
import dev.tcppool.benchmarks.harness.Result;
import dev.tcppool.benchmarks.harness.Sample;
import dev.tcppool.benchmarks.harness.Settings;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class TargetsTests {

	@Test
	void theBestPeersMedianSetsTheBar() {
		String table = new Targets(List.of(result(Contender.EXCLUSIVE, 100, 110, 900),
				result(Contender.SPRING_INTEGRATION, 50, 50, 50), result(Contender.COMMONS_POOL2, 1, 100, 100),
				result(Contender.FIXED_CHANNEL_POOL_1, 80, 80, 500)))
			.table()
			.toString()
			.replaceAll(" +", " ");
		assertThat(table).contains("| 2× Spring Integration | 2.20× | spring-integration | met |",
				"| 1.15× the best pool | 1.10× | commons-pool2 | **missed** |",
				"| at most 256 B beyond the payloads | 257 B | its worst cell | **missed** |");
	}

	@Test
	void levelMeansWithinTheNoiseOfTheMiddleRounds() {
		String table = new Targets(List.of(result(Contender.PIPELINED, 1, 96, 96, 96, 200),
				result(Contender.MULTIPLEXED, 1, 94, 94, 94, 200), result(Contender.NETTY_SHARED_1, 100, 100, 100)))
			.table()
			.toString()
			.replaceAll(" +", " ");
		assertThat(table).contains("| level with hand-written Netty | 0.96× | netty-shared-1 | met |",
				"| level with hand-written Netty | 0.94× | netty-shared-1 | **missed** |");
	}

	@Test
	void aWideSpreadExcusesNoWideGap() {
		assertThat(new Targets(List.of(result(Contender.PIPELINED, 50, 60, 75, 90, 100),
				result(Contender.NETTY_SHARED_1, 86, 100, 114)))
			.table()
			.toString()).containsPattern("0.75×.*missed");
	}

	@Test
	void aTargetWhosePeerDidNotRunIsNotListed() {
		assertThat(new Targets(List.of(result(Contender.EXCLUSIVE, 100))).table().toString()).doesNotContain("×");
	}

	private static Result result(Contender contender, double... rates) {
		Cell cell = contender.cell(Settings.of(List.of()), CallsSuite.THREADS, new Options());
		return new Result(cell,
				Arrays.stream(rates).mapToObj((rate) -> new Sample(rate, 1, 144 + 257, 1, 1, 1, 0, null)).toList());
	}

}
