#!/usr/bin/env bash
# jobs.sh GROUP...: runs in the guest, for limits.sh, which judges the results. A job leaves its recording in the folder
# NAME, and what it printed, its status and its cgroup's counters in NAME.txt. They all go to stdout, as an archive.
# shellcheck disable=SC2016,SC2317 # the scripts are for other shells, and the groups are called by name
export PAPI_EVENTS=NONE
results=/tmp/results disk=/dev/nvme0n1
as_nobody=(/usr/bin/setpriv --reuid 65534 --regid 65534 --clear-groups)

cat >/bin/enter <<'END'
#!/bin/sh
echo $$ >"$cgroup/cgroup.procs" && exec "$@"
END
# Runs its arguments as rank 1, beside a rank 0 that it kills as soon as rank 1 has ended.
cat >/bin/launch <<'END'
#!/bin/sh
export PMI_SIZE=2 PMI_JOBID=1
PMI_RANK=0 setsid "$@" begin wait grow 30 touch "/tmp/ready$$" await never &
PMI_RANK=1 "$@" await "/tmp/ready$$" begin factor creep
kill -KILL -$!
exit 1
END
chmod +x /bin/enter /bin/launch

# job NAME LIMIT COMMAND...: `enter` joins a new cgroup with that limit.
job() {
    local name=$1 counter
    export cgroup=/sys/fs/cgroup/$1
    mkdir "$cgroup"
    echo "$2" >"$cgroup/memory.max"
    echo "${kills_all:-0}" >"$cgroup/memory.oom.group"
    shift 2
    {
        "$@"
        echo "status $?"
        read -r counter <"$cgroup/memory.peak" && echo "memory.peak $counter"
        echo "$(<"$cgroup/memory.events")"
    } >"$results/$name.txt" 2>&1
}

needed() { papi_mem_report --json "$results/$1" | sed -n 's/.*"needed_bytes": *\([0-9]*\).*/\1/p'; }

# weigh NAME PART...: in a cgroup of its own, in one that it shares, and then under limits on either side of its need.
weigh() {
    local name=$1 need
    shift
    job "$name" max papi_mem_run -o "$results/$name" -- enter mixture "$@"
    need=$(needed "$name")
    # This one is the next one's neighbour. Its tmpfs files could not be told from that one's, so they lie apart.
    job "$name.lives" $((need * 11 / 10)) /usr/bin/unshare -m \
        sh -c 'mount -t tmpfs tmpfs /dev/shm && exec enter mixture "$@"' - "$@" &
    job "$name.shared" max papi_mem_run -o "$results/$name.shared" -- mixture "$@"
    wait
    kills_all=1 job "$name.dies" $((need * 9 / 10)) papi_mem_run -o "$results/$name.dies" -- enter mixture "$@"
    rm -rf /dev/shm/papimem-*
    ipcrm --all=shm
}

parts() {
    for part in ${PARTS//,/ }; do
        weigh "$part" "$part:100"
    done
}

droppable() {
    mkdir /disk && mount -t ext4 "$disk" /disk && cd /disk || return
    weigh input input:40 plain:60
    weigh lazy lazy:120
    cd "$results" && umount /disk
}

hugetlb() {
    echo 64 >/proc/sys/vm/nr_hugepages
    job hugetlb.root.own max papi_mem_run -o hugetlb.root.own -- enter mixture hugetlb:80
    job hugetlb.root.shared max papi_mem_run -o hugetlb.root.shared -- mixture hugetlb:80
    job hugetlb.user.own max enter "${as_nobody[@]}" papi_mem_run -o hugetlb.user.own -- mixture hugetlb:80
    job hugetlb.user.shared max "${as_nobody[@]}" papi_mem_run -o hugetlb.user.shared -- mixture hugetlb:80
    echo 0 >/proc/sys/vm/nr_hugepages
}

swap() {
    busybox mkswap "$disk" >/dev/null && busybox swapon "$disk"
    for part in plain idle-forks window; do
        job "swap.$part" 40M papi_mem_run -o "swap.$part" -- enter mixture "$part:60"
    done
    busybox swapoff "$disk"
}

overflow=(actor begin load grow 20 end load begin factor creep)

kills() {
    job killed 128M enter papi_mem_run -o killed -- "${overflow[@]}"
    kills_all=1 job group 128M enter papi_mem_run -o group -- "${overflow[@]}"
    job inside 128M papi_mem_run -o inside -- enter "${overflow[@]}"
}

launchers() {
    job sudden 128M enter papi_mem_run -o sudden -i 3600000 -- "${overflow[@]}"
    job script 128M enter papi_mem_run -o script -- sh -c '"$@"; exit 0' - "${overflow[@]}"
    job around 128M enter papi_mem_run -o around -- launch actor
    job each 128M enter launch papi_mem_run -o each -- actor
    kills_all=1 job all 128M papi_mem_run -o all -- enter launch actor
}

# The job is killed by hand: alone, and at the moment when the kernel has killed in another cgroup.
bystanders() {
    local victim=(actor begin solve grow 60 touch /tmp/grown await never)
    local shoot='until [ -e /tmp/grown ]; do sleep 0.1; done; rm /tmp/grown; "$@"; kill -KILL $(cat /tmp/victim)'

    export -f job
    export results
    for name in shot shot.own shot.shared; do
        if [[ $name == shot ]]; then
            bash -c "$shoot" - true &
        else
            bash -c "$shoot" - job "$name.neighbour" 32M enter actor creep &
        fi
        job "$name" 128M "$([[ $name == shot.shared ]] && echo env || echo enter)" papi_mem_run -o "$name" -- \
            sh -c 'echo $$ >/tmp/victim && exec "$@"' - "${victim[@]}"
        wait
        rm /tmp/victim
    done
}

# A process that its user may not read cannot be dumped either, and so is hidden with all its forks until they exec.
hidden() {
    install -m 711 /bin/busybox /tmp/sh
    mount -o remount,hidepid=2 /proc
    job hidden max "${as_nobody[@]}" papi_mem_run -o hidden -- /tmp/sh -c \
        '/bin/ls /proc/$$ >/dev/null 2>&1 || echo hidden; mixture plain:40 & mixture plain:40; wait'
    mount -o remount,hidepid=0 /proc
}

huge_pages() {
    echo always >/sys/kernel/mm/transparent_hugepage/enabled
    job huge 128M enter papi_mem_run -o huge -- \
        actor begin first grow 60 drop end first begin lower grow 30 drop end lower begin last grow 90 raise 9
    grep thp_fault_alloc /sys/fs/cgroup/huge/memory.stat >>huge.txt
    echo never >/sys/kernel/mm/transparent_hugepage/enabled
}

attach() {
    job attached 128M sh -c 'enter actor begin early grow 20 touch /tmp/begun await /tmp/go grow 40 await /tmp/seen &
        actor await /tmp/begun
        papi_mem_run -o attached --cgroup "$cgroup" &
        until grep -qs ^limit attached/*.rec; do sleep 0.1; done
        touch /tmp/go
        enter mixture window:40
        touch /tmp/seen
        wait'
}

# Both ranks have their memory on the first NUMA node, but rank 1 runs on the second.
remote() {
    echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
    job remote max sh -c 'echo 0 >"$cgroup/cpuset.mems"
        enter papi_mem_run -o remote -- sh -c "
            PMI_RANK=0 taskset -c 0 mixture plain:60 & PMI_RANK=1 taskset -c 1 mixture plain:60; wait"'
}

disks() {
    mkdir /small
    mount -t tmpfs -o size=64k tmpfs /small
    cat /dev/zero >/small/ballast 2>/dev/null
    job full max papi_mem_run -o /small/full -- actor begin phase grow 20 end phase
    job freed max papi_mem_run -o /small/freed -- actor begin early grow 20 drop end early exec rm /small/ballast
    cp -r /small/freed .
}

hosts() {
    for rank in 0 1; do
        PMI_RANK=$rank PMI_SIZE=2 job "node$rank" max unshare -u sh -c "busybox hostname node$rank &&
            papi_mem_run -o hosts -- actor begin phase grow $((20 + 20 * rank)) end phase" &
    done
    wait
}

mkdir -m 777 "$results" && cd "$results" || exit
until [[ -b $disk ]]; do sleep 0.1; done
for group in "$@"; do
    began=$SECONDS
    "$group"
    echo "$group: $((SECONDS - began)) s"
done
busybox tar -c . | busybox gzip | base64 | sed 's/^/archive /'
