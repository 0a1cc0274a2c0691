<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<parent>
		<groupId>org.springframework.boot</groupId>
		<artifactId>spring-boot-starter-parent</artifactId>
		<version>4.2.0</version>
		<relativePath/>
	</parent>

	<groupId>dev.tcppool</groupId>
	<artifactId>tcp-pool</artifactId>
	<version>0.1.0-SNAPSHOT</version>
	<packaging>pom</packaging>
	<name>tcp-pool</name>
	<description>Pooled, load-balanced TCP connections for Spring Boot</description>

	<modules>
		<module>pool-spring-boot-autoconfigure</module>
		<module>pool-spring-boot-starter</module>
		<module>sample-app</module>
		<module>fault-tests</module>
		<module>benchmarks</module>
		<module>interop-tests</module>
	</modules>

	<properties>
		<java.version>17</java.version>
		<spring-cloud.version>2026.0.0</spring-cloud.version>
		<archunit.version>1.5.1</archunit.version>
		<checkstyle.version>12.3.1</checkstyle.version>
		<error-prone.version>2.42.0</error-prone.version>
		<nullaway.version>0.14.4</nullaway.version>
		<spring-javaformat.version>0.0.48</spring-javaformat.version>
		<!-- -Dwarnings.fail=false lists every warning; otherwise javac stops at the first file. -->
		<warnings.fail>true</warnings.fail>
		<!-- JUnit tags that the default run leaves to a profile. -->
		<excludedGroups>installed,slow</excludedGroups>
	</properties>

	<dependencyManagement>
		<dependencies>
			<dependency>
				<groupId>org.springframework.cloud</groupId>
				<artifactId>spring-cloud-dependencies</artifactId>
				<version>${spring-cloud.version}</version>
				<type>pom</type>
				<scope>import</scope>
			</dependency>
			<dependency>
				<groupId>dev.tcppool</groupId>
				<artifactId>pool-spring-boot-autoconfigure</artifactId>
				<version>${project.version}</version>
			</dependency>
			<dependency>
				<groupId>dev.tcppool</groupId>
				<artifactId>pool-spring-boot-starter</artifactId>
				<version>${project.version}</version>
			</dependency>
		</dependencies>
	</dependencyManagement>

	<build>
		<pluginManagement>
			<plugins>
				<plugin>
					<groupId>io.spring.javaformat</groupId>
					<artifactId>spring-javaformat-maven-plugin</artifactId>
					<version>${spring-javaformat.version}</version>
				</plugin>
			</plugins>
		</pluginManagement>
		<plugins>
			<plugin>
				<groupId>io.spring.javaformat</groupId>
				<artifactId>spring-javaformat-maven-plugin</artifactId>
			</plugin>
			<plugin>
				<artifactId>maven-surefire-plugin</artifactId>
				<configuration>
					<redirectTestOutputToFile>true</redirectTestOutputToFile>
					<systemPropertyVariables>
						<junit.jupiter.execution.timeout.default>5m</junit.jupiter.execution.timeout.default>
					</systemPropertyVariables>
				</configuration>
			</plugin>
		</plugins>
	</build>

	<profiles>
		<profile>
			<!-- On unless -Dquick is given. -->
			<id>checks</id>
			<activation>
				<property>
					<name>!quick</name>
				</property>
			</activation>
			<build>
				<plugins>
					<plugin>
						<artifactId>maven-compiler-plugin</artifactId>
						<executions>
							<execution>
								<id>default-compile</id>
								<configuration>
									<failOnWarning>${warnings.fail}</failOnWarning>
									<compilerArgs>
										<arg>-Xlint:all,-processing,-serial,-classfile,-path,-options</arg>
										<arg>-XDcompilePolicy=simple</arg>
										<arg>--should-stop=ifError=FLOW</arg>
										<arg>-Xplugin:ErrorProne -Xep:NullAway:ERROR -Xep:RequireExplicitNullMarking:ERROR -XepOpt:NullAway:OnlyNullMarked=true</arg>
									</compilerArgs>
									<annotationProcessorPaths combine.children="append">
										<path>
											<groupId>com.google.errorprone</groupId>
											<artifactId>error_prone_core</artifactId>
											<version>${error-prone.version}</version>
										</path>
										<path>
											<groupId>com.uber.nullaway</groupId>
											<artifactId>nullaway</artifactId>
											<version>${nullaway.version}</version>
										</path>
									</annotationProcessorPaths>
								</configuration>
							</execution>
						</executions>
					</plugin>
					<plugin>
						<groupId>io.spring.javaformat</groupId>
						<artifactId>spring-javaformat-maven-plugin</artifactId>
						<executions>
							<execution>
								<phase>process-test-classes</phase>
								<goals>
									<goal>validate</goal>
								</goals>
							</execution>
						</executions>
					</plugin>
					<plugin>
						<artifactId>maven-checkstyle-plugin</artifactId>
						<version>3.6.0</version>
						<configuration>
							<configLocation>${maven.multiModuleProjectDirectory}/config/checkstyle.xml</configLocation>
							<includeTestSourceDirectory>true</includeTestSourceDirectory>
							<includeResources>false</includeResources>
							<includeTestResources>false</includeTestResources>
							<excludeGeneratedSources>true</excludeGeneratedSources>
						</configuration>
						<dependencies>
							<dependency>
								<groupId>com.puppycrawl.tools</groupId>
								<artifactId>checkstyle</artifactId>
								<version>${checkstyle.version}</version>
							</dependency>
						</dependencies>
						<executions>
							<execution>
								<phase>process-test-classes</phase>
								<goals>
									<goal>check</goal>
								</goals>
							</execution>
						</executions>
					</plugin>
				</plugins>
			</build>
		</profile>
		<profile>
			<!-- Adds the slow tests and those that need an installed program. -->
			<id>full</id>
			<properties>
				<excludedGroups/>
			</properties>
		</profile>
		<profile>
			<!-- mvn -Psample compiles as far as sample-app, whose own profile then runs it. -->
			<id>sample</id>
			<build>
				<defaultGoal>compile</defaultGoal>
			</build>
		</profile>
	</profiles>
</project>
