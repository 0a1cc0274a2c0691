<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
		"https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job. These rules cover what it cannot see. -->
<module name="Checker">
	<module name="FileLength">
		<property name="max" value="500"/>
	</module>
	<module name="NewlineAtEndOfFile"/>
	<module name="TreeWalker">
		<module name="AvoidStarImport"/>
		<module name="RedundantImport"/>
		<module name="UnusedImports"/>
		<module name="UnusedLocalVariable"/>
		<module name="NeedBraces"/>
		<module name="EmptyStatement"/>
		<module name="EmptyCatchBlock"/>
		<module name="EqualsHashCode"/>
		<module name="FallThrough"/>
		<module name="ModifierOrder"/>
		<module name="MultipleVariableDeclarations"/>
		<module name="OneStatementPerLine"/>
		<module name="OneTopLevelClass"/>
		<module name="SimplifyBooleanExpression"/>
		<module name="SimplifyBooleanReturn"/>
		<module name="StringLiteralEquality"/>
		<module name="UpperEll"/>
		<module name="MethodName"/>
		<module name="TypeName"/>
		<module name="TodoComment">
			<property name="format" value="TODO|FIXME"/>
		</module>
		<module name="MissingJavadocType"/>
		<module name="RegexpSinglelineJava">
			<property name="format" value="Thread\.sleep\(|TimeUnit\.[A-Z]+\.sleep\("/>
			<property name="ignoreComments" value="true"/>
			<property name="message" value="Wait for a condition, or use virtual time."/>
		</module>
	</module>
</module>
