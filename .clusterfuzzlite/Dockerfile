# The tag must match base_os_version in project.yaml. The default image's C++ library is too old.
FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
# The image's own LLVM is only a compiler. The one under test is LLVM's package.
RUN apt-get update && apt-get install -y lsb-release software-properties-common gnupg wget && \
    wget https://apt.llvm.org/llvm.sh && bash llvm.sh 22 && \
    apt-get install -y g++ ninja-build llvm-22-dev libpolly-22-dev libzstd-dev zlib1g-dev \
      libcli11-dev libseccomp-dev libz3-dev
COPY . $SRC/dissent
WORKDIR $SRC/dissent
COPY .clusterfuzzlite/build.sh $SRC/
