plugins {
    kotlin("jvm") version "2.4.21"
}

repositories {
    mavenLocal { content { includeGroup("dev.rubato") } }
    mavenCentral()
}

kotlin {
    jvmToolchain(25)
}

dependencies {
    implementation("dev.rubato:rubato:0.1.0-SNAPSHOT")
    testImplementation("org.junit.jupiter:junit-jupiter:6.1.3")
    testRuntimeOnly("org.junit.platform:junit-platform-launcher")
}

tasks.test {
    useJUnitPlatform()
}
