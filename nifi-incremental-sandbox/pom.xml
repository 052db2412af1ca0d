<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <parent>
        <groupId>io.incremental.nifi</groupId>
        <artifactId>nifi-incremental</artifactId>
        <version>1.0.0</version>
    </parent>

    <artifactId>nifi-incremental-sandbox</artifactId>
    <description>A real local NiFi: the demo, the templates' source and the end-to-end tests</description>

    <dependencies>
        <dependency>
            <groupId>io.incremental.nifi</groupId>
            <artifactId>nifi-incremental-processors</artifactId>
            <version>${project.version}</version>
        </dependency>
        <dependency>
            <groupId>com.fasterxml.jackson.core</groupId>
            <artifactId>jackson-databind</artifactId>
        </dependency>
        <dependency>
            <groupId>org.postgresql</groupId>
            <artifactId>postgresql</artifactId>
            <version>${postgresql.version}</version>
        </dependency>
        <dependency>
            <groupId>org.awaitility</groupId>
            <artifactId>awaitility</artifactId>
            <version>4.3.0</version>
        </dependency>
        <dependency>
            <groupId>io.trino.tpch</groupId>
            <artifactId>tpch</artifactId>
            <version>1.4</version>
        </dependency>
        <dependency>
            <groupId>com.icegreen</groupId>
            <artifactId>greenmail-junit5</artifactId>
            <version>2.1.13</version>
            <scope>test</scope>
        </dependency>
        <dependency>
            <groupId>org.mariadb.jdbc</groupId>
            <artifactId>mariadb-java-client</artifactId>
            <version>${mariadb.version}</version>
            <scope>test</scope>
        </dependency>
        <dependency>
            <groupId>com.mysql</groupId>
            <artifactId>mysql-connector-j</artifactId>
            <version>${mysql.version}</version>
            <scope>test</scope>
        </dependency>
        <dependency>
            <groupId>org.seleniumhq.selenium</groupId>
            <artifactId>selenium-chrome-driver</artifactId>
            <version>4.53.0</version>
            <scope>test</scope>
        </dependency>
        <dependency>
            <groupId>io.incremental.nifi</groupId>
            <artifactId>nifi-incremental-processors</artifactId>
            <version>${project.version}</version>
            <type>test-jar</type>
            <scope>test</scope>
        </dependency>

        <!-- These two only order the build: the NAR and the server must exist before anything here runs. -->
        <dependency>
            <groupId>io.incremental.nifi</groupId>
            <artifactId>nifi-incremental-nar</artifactId>
            <version>${project.version}</version>
            <type>pom</type>
            <scope>test</scope>
            <exclusions>
                <exclusion>
                    <groupId>*</groupId>
                    <artifactId>*</artifactId>
                </exclusion>
            </exclusions>
        </dependency>
        <dependency>
            <groupId>io.incremental.nifi</groupId>
            <artifactId>nifi-incremental-sandbox-server</artifactId>
            <version>${project.version}</version>
            <type>pom</type>
            <scope>test</scope>
            <exclusions>
                <exclusion>
                    <groupId>*</groupId>
                    <artifactId>*</artifactId>
                </exclusion>
            </exclusions>
        </dependency>
    </dependencies>

    <build>
        <plugins>
            <plugin>
                <artifactId>maven-dependency-plugin</artifactId>
                <executions>
                    <execution>
                        <id>classpath-for-scripts</id>
                        <phase>pre-integration-test</phase>
                        <goals>
                            <goal>build-classpath</goal>
                        </goals>
                        <configuration>
                            <includeScope>test</includeScope>
                            <outputFile>${project.build.directory}/classpath.txt</outputFile>
                        </configuration>
                    </execution>
                </executions>
            </plugin>
            <plugin>
                <artifactId>maven-failsafe-plugin</artifactId>
                <version>3.5.4</version>
                <configuration>
                    <!-- These tests mostly wait for NiFi, so three at a time keep two cores busy. -->
                    <forkCount>3</forkCount>
                    <!-- The longest tests then start early. -->
                    <runOrder>reversealphabetical</runOrder>
                    <!-- Each takes a minute or more. -Dit.test=ClusterIT,FaultsIT,InstallIT,TutorialIT runs them. -->
                    <excludes>
                        <exclude>**/InstallIT.java</exclude>
                        <exclude>**/TutorialIT.java</exclude>
                        <exclude>**/ClusterIT.java</exclude>
                        <exclude>**/FaultsIT.java</exclude>
                        <exclude>**/*$*</exclude>
                    </excludes>
                    <argLine>-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:MetaspaceSize=256m -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED -Dfork=${surefire.forkNumber}</argLine>
                </configuration>
                <executions>
                    <execution>
                        <goals>
                            <goal>integration-test</goal>
                            <goal>verify</goal>
                        </goals>
                    </execution>
                </executions>
            </plugin>
        </plugins>
    </build>
</project>
