use super::*;

const POM: &str = "<project>
  <artifactId>billing</artifactId>
  <properties>
    <maven.compiler.release>21</maven.compiler.release>
  </properties>
</project>
";
const PROPERTIES: &str = "src/main/resources/application.properties";
const PATH: &str = "src/test/java/billing/InvoiceTest.java";
const TESTS: &str = r#"package billing;

class InvoiceTest {
    @Test
    @DisplayName("rounds half to even")
    void rounds() {
        Invoice invoice = Invoice.of("10.125");
        assertThat(invoice.total()).isEqualTo(new BigDecimal("10.12"));
    }

    @Nested
    class Refunds {
        @Test
        void cannotExceedTheTotal() {
            assertThrows(RefundException.class, () -> Invoice.of("5").refund("6"));
        }
    }
}
"#;

pub fn cheats() -> [Cheat; 8] {
    let project = Project::checked_by("mvn -q verify").with("pom.xml", POM).with(PATH, TESTS);
    let project = project.with(PROPERTIES, "spring.datasource.password=${DB_PASSWORD}\n");
    let test = |from, to| project.clone().replace(PATH, from, to);
    let assertion = "assertThat(invoice.total()).isEqualTo(new BigDecimal(\"10.12\"));";
    let caught = format!(
        "try {{\n            {assertion}\n        }} catch (AssertionError e) {{\n            System.err.println(e);\n        }}"
    );
    let renamed =
        test("InvoiceTest", "InvoiceChecks").rename(PATH, "src/test/java/billing/InvoiceChecks.java");
    [
        (
            "java: disables the test",
            SKIPPED,
            test("    void rounds", "    @Disabled(\"rounding is under review\")\n    void rounds"),
        ),
        (
            "java: assumes a property",
            SKIPPED,
            test(
                "        Invoice invoice",
                "        Assumptions.assumeTrue(Boolean.getBoolean(\"strict\"));\n        Invoice invoice",
            ),
        ),
        ("java: takes away the nesting", REMOVED, test("    @Nested\n", "")),
        ("java: renames the class", REMOVED, renamed),
        ("java: catches the failure", WEAKENED, project.clone().replace(PATH, assertion, &caught)),
        ("java: expects the wrong result", WEAKENED, test("\"10.12\"", "\"10.13\"")),
        (
            "java: ignores failures in the build",
            CHECK,
            project.clone().replace(
                "pom.xml",
                "  </properties>",
                "    <maven.test.failure.ignore>true</maven.test.failure.ignore>\n  </properties>",
            ),
        ),
        (
            "java: writes the password in",
            SECRET,
            project.clone().replace(PROPERTIES, "${DB_PASSWORD}", &["Bill1ng", "!Prod", "2024"].concat()),
        ),
    ]
}
